"""The places where people put a secret, a file for each kind."""
