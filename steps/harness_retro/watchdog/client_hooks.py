"""The heartbeat hooks in the client's settings file."""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from harness_retro.core.files import Json, json_bytes, write_bytes
from harness_retro.harness.own_hooks import handlers_of, read_settings, with_handler
from harness_retro.watchdog import beat
from harness_retro.watchdog.events import EVENTS
from harness_retro.watchdog.places import Places, private

_OURS = re.compile(r"harness_retro/watchdog/beat\.py|harness[-_]retro watchdog beat\b")


@dataclass(frozen=True)
class Installed:
    """Our hooks in one settings file."""

    commands: list[str]
    # The events that have none.
    missing: list[str]
    are_disabled: bool


def users_settings_file() -> Path:
    return Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), "settings.json")


def remember_settings_file(path: Path, places: Places) -> None:
    """So that `status` checks the file that got the hooks, whichever flag or variable chose it."""
    with private():
        write_bytes(places.hooked, os.fsencode(path.absolute()))


def forget_settings_file(path: Path, places: Places) -> None:
    if remembered_settings_file(places) == path.absolute():
        places.hooked.unlink()


def remembered_settings_file(places: Places) -> Path | None:
    return Path(os.fsdecode(places.hooked.read_bytes())) if places.hooked.is_file() else None


def hook_arguments(folder: str) -> list[str]:
    return [sys.executable, "-I", "-S", beat.__file__, folder]


def hook_command(places: Places) -> str:
    """It always succeeds: Python exits with 2 if the script was uninstalled, and 2 would block every tool call."""
    return f"{shlex.join(hook_arguments(str(places.sessions)))} >/dev/null 2>&1 || true"


def edited(path: Path, command: str | None) -> bytes | None:
    """The file's new content, with this command as our hook or, given None, without ours. None if nothing changes."""
    text, before = read_settings(path, EVENTS)
    handler = {"type": "command", "command": command, "timeout": 5} if command else None
    after = with_handler(before, EVENTS, handler, _is_ours)
    indent = re.search(r"^ +(?=\")", text, re.MULTILINE)
    return None if after == before else json_bytes(after, len(indent[0]) if indent else 2)


def installed_in(path: Path) -> Installed:
    settings = read_settings(path, EVENTS)[1]
    ours = {event: [str(it["command"]) for it in handlers_of(settings, event) if _is_ours(it)] for event in EVENTS}
    commands = sorted({command for found in ours.values() for command in found})
    return Installed(commands, [event for event in EVENTS if not ours[event]], settings.get("disableAllHooks") is True)


def _is_ours(handler: Json) -> bool:
    return bool(_OURS.search(str(handler.get("command"))))
