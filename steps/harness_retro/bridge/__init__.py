"""The Jira bridge.

`bridge push` turns the backlog into commands in a queue. The *hub*, which is `harness-retro serve`, hands them to the
*agent*, a small program on a machine that reaches Jira. The retro reads the issues' keys through keys.py.
"""
