"""What stands in a text where a secret stood. It is apart from the redactor, which is slow to load."""

REDACTED = "<redacted>"
