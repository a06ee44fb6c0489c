"""Splits shell lines into their commands. Nothing is run.

The guard parses a line before each call, so its records are plain classes: msgspec takes longer to load than Python.
"""
