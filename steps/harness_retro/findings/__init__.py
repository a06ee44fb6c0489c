"""Labels -> numbered findings."""
