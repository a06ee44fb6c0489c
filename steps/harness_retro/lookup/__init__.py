"""Looks things up in the event store: `projects`, `search` and `show`."""
