"""The parameters of each command, checked before Jira is called."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from harness_retro.bridge.agent import Json
from harness_retro.bridge.agent.errors import CommandError
from harness_retro.bridge.agent.rich_text import length

LONGEST_LINE = 254
PROJECT = re.compile(r"[A-Z][A-Z0-9_]{0,99}")
KEY = re.compile(rf"{PROJECT.pattern}-[0-9]{{1,18}}")
# Nothing in it means anything to JQL or to a URL.
_WORD = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{LONGEST_LINE - 1}}}")
# For each type, the parameters that it needs and those that it may have.
_TYPES = {
    "ensure_issue": (("project", "issue_type", "label", "summary"), ("description", "duedate")),
    "ensure_fields": (("key",), ("summary", "duedate", "labels")),
    "ensure_comment": (("key", "marker", "text"), ()),
    "ensure_status": (("key", "status"), ()),
}


def is_line(value: Any) -> bool:
    return isinstance(value, str) and len(value.strip().splitlines()) == 1 and length(value) <= LONGEST_LINE


def _matches(pattern: re.Pattern[str]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and pattern.fullmatch(value) is not None


def _is_day_or_none(value: Any) -> bool:
    try:
        return value is None or date.fromisoformat(value).isoformat() == value
    except (TypeError, ValueError):
        return False


_LINE = (is_line, f"one line of at most {LONGEST_LINE} characters")
_LABEL = (_matches(_WORD), f"at most {LONGEST_LINE} ASCII letters, digits, dashes and underscores")
_TEXT = (lambda value: isinstance(value, str), "text")
_CHECKS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "project": (_matches(PROJECT), "a project's key, such as AURORA"),
    "key": (_matches(KEY), "an issue's key, such as AURORA-1"),
    "duedate": (_is_day_or_none, "a date as YYYY-MM-DD, or null"),
    "labels": (lambda value: isinstance(value, list) and all(map(_LABEL[0], value)), f"a list, each of {_LABEL[1]}"),
    **dict.fromkeys(("issue_type", "summary", "status"), _LINE),
    **dict.fromkeys(("label", "marker"), _LABEL),
    **dict.fromkeys(("description", "text"), _TEXT),
}


def checked_params(command: Json) -> Json:
    kind, params = command.get("type"), command.get("params")
    if not isinstance(kind, str) or kind not in _TYPES:
        raise CommandError(f"unknown command type {kind!r}; this agent knows {', '.join(_TYPES)}")
    if not isinstance(params, dict):
        raise CommandError("'params' must be an object")
    needed, optional = _TYPES[kind]
    for name in needed:
        if name not in params:
            raise CommandError(f"{kind} needs the parameter {name!r}")
    for name, value in params.items():
        if name not in (*needed, *optional):
            raise CommandError(f"{kind} has no parameter {name!r}; it takes {', '.join((*needed, *optional))}")
        is_valid, wanted = _CHECKS[name]
        if not is_valid(value):
            raise CommandError(f"the parameter {name!r} must be {wanted}")
    return {name: value.strip() if isinstance(value, str) else value for name, value in params.items()}


def checked_pause(command: Json) -> float:
    pause = command.get("pause_seconds") or 0
    if type(pause) not in (int, float) or not 0 <= pause < 1e9:
        raise CommandError("'pause_seconds' must be a number of seconds")
    return float(pause)
