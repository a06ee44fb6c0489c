"""Puts a hook of ours into the client's settings, or takes it out. All else in them stays as it is."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_json_document, read_text


def read_settings(path: Path, events: Iterable[str]) -> tuple[str, Json]:
    """The file's text and its value, which is refused unless these events' hooks can be edited. It may be absent."""
    text = read_text(path) if path.exists() else ""
    settings = read_json_document(path) if text.strip() else {}
    if not isinstance(settings, dict) or not isinstance(hooks := settings.get("hooks", {}), dict):
        raise BadInputError(f"{path}: the settings and their 'hooks' must be JSON objects; mend the file.")
    for event in events:
        groups = hooks.get(event, [])
        if not _are_objects(groups) or not all(_are_objects(group.get("hooks", [])) for group in groups):
            raise BadInputError(f"{path}: hooks.{event} must be a list of objects, each with a list 'hooks'; mend it.")
    return text, settings


def handlers_of(settings: Json, event: str) -> list[Json]:
    return [handler for group in settings.get("hooks", {}).get(event, []) for handler in group.get("hooks", [])]


def with_handler(settings: Json, events: Iterable[str], handler: Json | None, is_ours: Callable[[Json], bool]) -> Json:
    """The settings with this handler as our only one for each event or, given None, with none of ours."""
    hooks, ours = dict(settings.get("hooks", {})), {"hooks": [handler]}
    for event in events:
        groups = hooks.get(event, [])
        others = _without(groups, is_ours)
        if handler and ours in groups and others == [it for it in groups if it != ours]:
            continue
        if kept := others + ([ours] if handler else []):
            hooks[event] = kept
        elif groups:
            del hooks[event]
    if hooks or settings.get("hooks") == {}:
        return settings | {"hooks": hooks}
    return {key: value for key, value in settings.items() if key != "hooks"}


def _without(groups: list[Json], is_ours: Callable[[Json], bool]) -> list[Json]:
    kept = []
    for group in groups:
        handlers = group.get("hooks", [])
        if others := [it for it in handlers if not is_ours(it)]:
            kept.append(group | {"hooks": others})
        elif not handlers:
            kept.append(group)
    return kept


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
