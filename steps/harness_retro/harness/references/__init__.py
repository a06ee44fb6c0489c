"""Finds the lines of a harness that name a path, a task, a skill or an agent that does not exist."""
