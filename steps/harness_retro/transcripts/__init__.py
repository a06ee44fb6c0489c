"""Transcripts -> notes -> events. Only `claude/` knows a client's format, and only `reader.py` reaches it."""
