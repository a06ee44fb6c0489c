"""The heartbeat hooks in the client's settings file."""

import re
import shlex
import sys
from pathlib import Path

from harness_retro.core.files import json_bytes
from harness_retro.harness.own_hooks import read_settings, with_handler
from harness_retro.watchdog import beat
from harness_retro.watchdog.events import EVENTS
from harness_retro.watchdog.places import Places

_OURS = re.compile(r"harness_retro/watchdog/beat\.py|harness[-_]retro watchdog beat\b")


def hook_command(places: Places) -> str:
    """It always succeeds: Python exits with 2 if the script was uninstalled, and 2 would block every tool call."""
    return f"{shlex.join([sys.executable, '-I', '-S', beat.__file__, str(places.sessions)])} >/dev/null 2>&1 || true"


def edited(path: Path, command: str | None) -> bytes | None:
    """The file's new content, with this command as our hook or, given None, without ours. None if nothing changes."""
    text, before = read_settings(path, EVENTS)
    handler = {"type": "command", "command": command, "timeout": 5} if command else None
    after = with_handler(before, EVENTS, handler, lambda it: bool(_OURS.search(str(it.get("command")))))
    indent = re.search(r"^ +(?=\")", text, re.MULTILINE)
    return None if after == before else json_bytes(after, len(indent[0]) if indent else 2)
