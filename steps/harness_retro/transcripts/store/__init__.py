"""The event store: the redacted notes of every transcript that was ever read."""
