"""`harness-retro guard`: the `PreToolUse` hook that enforces a harness's checks.

It runs before every tool call, so it imports little, and that only when a call needs it.
"""
