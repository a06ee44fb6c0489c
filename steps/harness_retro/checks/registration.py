"""The guard's entry among the client's hooks."""

import os
import re

from harness_retro.checks.counts import Written
from harness_retro.core.files import Json
from harness_retro.harness.contents import Harness
from harness_retro.harness.matchers import overlap

COMMAND = "harness-retro guard"
# For every tool, so that a later check needs no new entry, and the guard sees each call that a check may need.
ENTRY: Json = {"matcher": "*", "hooks": [{"type": "command", "command": COMMAND}]}
# It ends the line, so that its exit code is the hook's, and has no option but its own.
_GUARD = re.compile(
    r"""(?:^|(?<=[;&])|\s-m|\b(?:run|uvx|exec))\s*(?P<program>"[^"]*|'[^']*|[^\s;&|]*)harness[-_]retro(?:\.exe)?["']?"""
    r"""\s+guard(?:\s+--harness[ =](?P<harness>"[^"]*"|'[^']*'|[^\s;&|]+))?\s*$"""
)


def is_guard(command: str) -> bool:
    """Not if it could never refuse a call here. It is then a hook like any other, and a replay shows what it does."""
    if (found := _GUARD.search(command)) is None:
        return False
    folder, harness = (os.path.expanduser((found[it] or "").strip("\"'")) for it in ("program", "harness"))
    return all(os.path.isdir(it) for it in (folder, harness) if os.path.isabs(it) and "$" not in it)


def is_enforced(written: Written, harness: Harness) -> bool:
    """Whether the guard is registered for all the calls that the check is about."""
    entries = [
        it.matcher
        for it in harness.hooks
        if it.event == "PreToolUse" and is_guard(it.command) and not (it.is_async or it.condition or it.only_in)
    ]
    tools = (rule.partition("(")[0] for kind in ("never", "before") for rule in written.get(kind, []))
    return bool(entries) and all(any(overlap(matcher, tool) for matcher in entries) for tool in tools)
