"""Events -> numbers. Nothing here touches a file."""
