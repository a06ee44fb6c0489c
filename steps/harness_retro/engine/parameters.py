"""Turns a parameter's text into its value, or says what is wrong with it."""

import ntpath
import os
import posixpath
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError
from harness_retro.core.period import is_day, is_timezone
from harness_retro.core.project import Project
from harness_retro.engine.pipeline import Param
from harness_retro.engine.settings import Given
from harness_retro.repos.layout import main_checkout
from harness_retro.retros.history import is_retro_name

_ON, _OFF = ("yes", "true", "on", "1"), ("no", "false", "off", "0")


def parse(param: Param, given: Given) -> Any:
    text = given.text.strip()
    if not text:
        raise BadInputError(f"{given.place} is empty; give it a value ({param.help}) or leave it out.")
    _checked(text, "\0" not in text, given, "remove the NUL character")
    if param.switch:
        return _checked(text.lower(), text.lower() in _ON + _OFF, given, "use yes or no") in _ON
    if param.choices:
        return _checked(text.lower(), text.lower() in param.choices, given, f"use {' or '.join(param.choices)}")
    return _value(param.name, text, given)


def _value(name: str, text: str, given: Given) -> Any:
    match name:
        case "project":
            return _project(text, given)
        case "harness":
            return _folder(text, given)
        case "claude_dir":
            folders = (_folder(part.strip(), given) for part in text.split(",") if part.strip())
            return tuple(dict.fromkeys(folders))
        case "also":
            globs = (glob for part in text.split(",") if part.strip() for glob in _globs(part.strip(), given))
            return tuple(dict.fromkeys(globs)) or None
        case "since" | "until":
            return _checked(text, is_day(text), given, "write a real date as YYYY-MM-DD, such as 2026-10-11")
        case "name":
            return _checked(text, is_retro_name(text), given, "write a date with an optional suffix: 2026-11-01-api")
        case "timezone":
            text = _zone_in_any_case(text)
            return _checked(text, is_timezone(text), given, "name a time zone, such as Europe/Berlin or UTC")
    return text


def flag_of(name: str) -> str:
    return "PROJECT" if name == "project" else f"--{name.replace('_', '-')}"


def as_text(value: Any) -> str:
    """The text that `parse` turns back into this value."""
    if isinstance(value, Project):
        return value.spellings[-1]
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _checked(value: str, is_valid: bool, given: Given, remedy: str) -> str:
    if not is_valid:
        raise BadInputError(f"{given.place} cannot be '{given.text}'; {remedy}.")
    return value


def _zone_in_any_case(text: str) -> str:
    if text.upper() == "UTC":
        return "UTC"
    # Listing the zones opens hundreds of files.
    others = () if is_timezone(text) else available_timezones()
    return next((zone for zone in others if zone.lower() == text.lower()), text)


def _as_typed(text: str, given: Given) -> Path:
    """The shell leaves the `~` of `project=~/p` to us."""
    return given.base / os.path.expanduser(text)


def _folder(text: str, given: Given) -> Path:
    """Links are followed before `..` is, as the system does it."""
    path = Path(os.path.realpath(_as_typed(text, given)))
    _checked(text, not os.path.islink(path), given, "that link leads back to itself, so mend it")
    _checked(text, os.path.isdir(path) or not os.path.exists(path), given, "that is a file, so name a folder")
    return path


def _project(text: str, given: Given) -> Project:
    folder = exact_folder(text, given)
    main = main_checkout(folder.path)
    return folder if main == folder.path else Project(main)


def exact_folder(text: str, given: Given) -> Project:
    """The folder itself, even if it is a worktree of another."""
    if paths.is_windows(text) and os.name != "nt":
        tidy = ntpath.normpath(text)
        return Project(tidy[0].upper() + tidy[1:])
    if _is_a_unix_path_on_windows(text):
        return Project(posixpath.normpath(text))
    real, typed = str(_folder(text, given)), os.path.abspath(_as_typed(text, given))
    is_alias = typed != real and real == os.path.realpath(typed)
    return Project(real, aliases=(typed,) if is_alias else ())


def _is_a_unix_path_on_windows(text: str) -> bool:
    """It is another machine's, or WSL's, and must not get this one's drive."""
    return os.name == "nt" and text.startswith("/") and not text.startswith("//")


def _globs(text: str, given: Given) -> tuple[str, ...]:
    """As typed, and with links followed. A shell may have expanded the glob to files too, which match nothing."""
    if paths.is_windows(text) and os.name != "nt":
        return (ntpath.normpath(text),)
    if _is_a_unix_path_on_windows(text):
        return (posixpath.normpath(text),)
    return os.path.abspath(typed := _as_typed(text, given)), os.path.realpath(typed)
