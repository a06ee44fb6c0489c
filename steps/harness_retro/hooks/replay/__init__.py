"""Gives corpus cases to the harness's hooks, as the client would."""
