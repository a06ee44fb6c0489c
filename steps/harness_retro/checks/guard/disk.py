"""What the guard learns from the disk: the checks, and which checkout and branch a path lies in. It starts no git."""

import json
import os
from contextlib import suppress
from functools import cache

from harness_retro.checks import check as check_module
from harness_retro.checks.acts import Surroundings
from harness_retro.checks.check import SETTINGS_FILE, Check


def harness_above(folder: str) -> str | None:
    return _nearest(folder, SETTINGS_FILE)


def working_folder(harness: str) -> str:
    """The guard's own, in the folder that a retro keeps private and out of git."""
    state = os.path.join(harness, ".retro")
    if not os.path.isdir(folder := os.path.join(state, "guard")):
        os.makedirs(state, mode=0o700, exist_ok=True)
        with suppress(FileExistsError), open(os.path.join(state, ".gitignore"), "xb") as ignored:
            ignored.write(b"*\n")
        os.makedirs(folder, exist_ok=True)
    return folder


def checks_of(harness: str) -> list[Check]:
    """From a copy in JSON while the settings and this program are the same, since YAML is slow to load."""
    settings, copy = os.path.join(harness, SETTINGS_FILE), os.path.join(harness, ".retro", "guard", "checks.json")
    with open(settings, "rb") as stream:
        # An upgrade writes every file of the package anew.
        version = [stream.read().hex(), os.stat(check_module.__file__).st_mtime_ns]
    with suppress(OSError, ValueError, TypeError, LookupError), open(copy, "rb") as stream:
        saved = json.load(stream)
        if saved["version"] == version:
            return list(map(Check.from_json, saved["checks"]))

    from pathlib import Path

    from harness_retro.checks.reading import read_checks

    checks = read_checks(Path(settings))
    # In a folder that cannot be written, each call is only slower.
    with suppress(OSError):
        # Parallel calls each have a guard.
        partial = os.path.join(working_folder(harness), f"checks.{os.getpid()}")
        with open(partial, "x", encoding="ascii") as out:
            json.dump({"version": version, "checks": checks}, out)
        os.replace(partial, copy)
    return checks


def surroundings(project: str) -> Surroundings:
    def inside(path: str) -> str | None:
        """The project's own checkout counts, a repository below it, and a worktree of it wherever that lies."""
        path, own = os.path.realpath(path), os.path.realpath(project)
        own, top = _nearest(own, ".git") or own, _nearest(path, ".git")
        is_below = f"{path}{os.sep}".startswith(os.path.join(own, ""))
        if not (is_below or (top and _main_git_folder(top) == _main_git_folder(own))):
            return None
        relative = os.path.relpath(path, top or own)
        return "" if relative == os.curdir else relative.replace(os.sep, "/")

    def branch_at(folder: str) -> str:
        top = _nearest(folder, ".git") if inside(folder) is not None else None
        head = _first_line(os.path.join(_git_folder(top), "HEAD")) if top else ""
        return head.partition("ref: refs/heads/")[2]

    return Surroundings(cache(inside), branch_at)


def _nearest(folder: str, name: str) -> str | None:
    """The folder, or the first above it, that has such a file."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, name)):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def _git_folder(top: str) -> str:
    """In a worktree, `.git` is a file that names it."""
    own = os.path.join(top, ".git")
    return os.path.join(top, _first_line(own).removeprefix("gitdir: ")) if os.path.isfile(own) else own


def _main_git_folder(top: str) -> str:
    own = _git_folder(top)
    return os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "commondir"))))


def _first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.readline().strip()
    except OSError:
        return ""
