"""Splits shell lines into their commands. Nothing is run."""
