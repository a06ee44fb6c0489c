"""The project's folders and repositories."""
