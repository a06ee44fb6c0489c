"""Finds and reads transcripts. The only code that knows the client's field names."""
