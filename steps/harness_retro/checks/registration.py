"""The guard's entry among the client's hooks."""

import re

from harness_retro.core.files import Json
from harness_retro.harness.contents import Harness

COMMAND = "harness-retro guard"
# For every tool, so that a later check needs no new entry, and the guard sees each call that a check may need.
ENTRY: Json = {"matcher": "*", "hooks": [{"type": "command", "command": COMMAND}]}
_GUARD = re.compile(r"""harness[-_]retro(?:\.exe)?["']?\s+guard\b""")


def is_guard(command: str) -> bool:
    return _GUARD.search(command) is not None


def has_guard(harness: Harness) -> bool:
    return any(it.event == "PreToolUse" and is_guard(it.command) and not it.is_async for it in harness.hooks)
