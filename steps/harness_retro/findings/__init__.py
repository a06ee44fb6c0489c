"""Runs the rules, ranks and numbers what they find, and judges earlier findings."""
