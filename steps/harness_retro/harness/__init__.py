"""What the client loads from a harness, read as the client reads it."""
