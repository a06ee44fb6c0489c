"""Our hooks in the client's settings file. All else in it stays as it is."""

import copy
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, json_bytes, read_json_document, read_text
from harness_retro.watchdog import beat
from harness_retro.watchdog.places import Places

_OURS = re.compile(r"harness_retro/watchdog/beat\.py|harness[-_]retro watchdog beat\b")


def hook_command(places: Places) -> str:
    """It always succeeds: Python exits with 2 if the script was uninstalled, and 2 would block every tool call."""
    return f"{shlex.join([sys.executable, '-I', '-S', beat.__file__, str(places.sessions)])} >/dev/null 2>&1 || true"


def edited(path: Path, command: str | None) -> bytes | None:
    """The file's new content, with this command as our hook or, given None, without ours. None if nothing changes."""
    text = read_text(path) if path.exists() else ""
    before = read_json_document(path) if text.strip() else {}
    _check(before, path)
    settings = copy.deepcopy(before)
    hooks = settings.setdefault("hooks", {})
    for event in beat.EVENTS:
        groups = hooks.get(event, [])
        ours = {"hooks": [{"type": "command", "command": command, "timeout": 5}]}
        if command and ours in groups and _without_ours(groups) == [it for it in groups if it != ours]:
            continue
        if kept := _without_ours(groups) + ([ours] if command else []):
            hooks[event] = kept
        elif groups:
            del hooks[event]
    if not hooks and before.get("hooks") != {}:
        del settings["hooks"]
    indent = re.search(r"^ +(?=\")", text, re.MULTILINE)
    return None if settings == before else json_bytes(settings, len(indent[0]) if indent else 2)


def _without_ours(groups: list[Json]) -> list[Json]:
    kept = []
    for group in groups:
        handlers = group.get("hooks", [])
        if others := [it for it in handlers if not _OURS.search(str(it.get("command")))]:
            kept.append(group | {"hooks": others})
        elif not handlers:
            kept.append(group)
    return kept


def _check(settings: Any, path: Path) -> None:
    def are_objects(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(item, dict) for item in value)

    if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
        raise BadInputError(f"{path}: the settings and their 'hooks' must be JSON objects; mend the file.")
    for event in beat.EVENTS:
        groups = hooks.get(event, [])
        if not are_objects(groups) or not all(are_objects(group.get("hooks", [])) for group in groups):
            raise BadInputError(f"{path}: hooks.{event} must be a list of objects, each with a list 'hooks'; mend it.")
