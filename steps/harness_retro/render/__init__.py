"""Formats what the earlier steps have settled, as the draft, the report and the message that closes a run."""
