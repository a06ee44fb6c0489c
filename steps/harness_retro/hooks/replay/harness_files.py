"""Looks at the files of a harness, or of another folder that has hooks. Every path is relative to it."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from harness_retro.harness.files import is_private
from harness_retro.hooks.replay.scripts import SCRIPT_SUFFIXES
from harness_retro.repos import git

CLIENT_FOLDER = Path(".claude")
# Installed packages: too many files to copy, so the sandbox gets a link.
PACKAGE_FOLDERS = ("node_modules", ".venv", "venv")
_CACHES = ("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache")
_LEFT_OUT = {".git", ".retro", "worktrees", ".worktrees", *_CACHES, *PACKAGE_FOLDERS}
_LARGEST_SCRIPT = 1 << 20
_SEARCH_DEPTH = 4
# What the client itself keeps in the user's folder. It is large, private, and changes with every session.
_CLIENTS_STATE = re.compile(
    r"(?:projects|sessions|session-env|todos|tasks|plans|plugins|debug|logs|cache|backups|statsig|telemetry|ide"
    r"|file-history|paste-cache|shell-snapshots|local)(?:/|$)|.*\.(?:log|jsonl)$"
)


class HarnessFiles:
    def __init__(self, top: Path, is_users: bool = False) -> None:
        """`is_users`: the folder is the user's own `~/.claude`."""
        self.top, self._is_users = top, is_users
        self._real_top = Path(os.path.realpath(top))

    def under(self, path: Path, depth: int = 8) -> Iterator[Path]:
        """A file, or a folder's files."""
        if self._is_kept_out(path):
            return
        if os.path.isfile(self.top / path):
            yield path
        _, folders, files = next(os.walk(self.top / path), ("", [], []))
        inside = (path / name for name in files if os.path.isfile(self.top / path / name))
        yield from (file for file in inside if not self._is_kept_out(file))
        for name in folders:
            if name not in _LEFT_OUT and depth > 1:
                yield from self.under(path / name, depth - 1)

    def _is_kept_out(self, path: Path) -> bool:
        return self._is_users and (_CLIENTS_STATE.match(path.as_posix()) is not None or is_private(self.top / path))

    def matching(self, pattern: str) -> list[Path]:
        """A wildcard matches only files, and is ignored in the first part: so broad a pattern is what a hook guards."""
        if pattern.startswith("../") or glob.has_magic(pattern.partition("/")[0]):
            return []
        found = (Path(path) for path in glob.glob(pattern, root_dir=self.top))
        inside = (path for path in found if path.parts[:1] not in ((), ("..",)) and _LEFT_OUT.isdisjoint(path.parts))
        return [path for path in inside if not glob.has_magic(pattern) or os.path.isfile(self.top / path)]

    def code_of(self, file: Path) -> str:
        """The text of a script; empty for any other file."""
        if not os.path.isfile(self.top / file):
            return ""
        with (self.top / file).open("rb") as stream:
            start = stream.read(2)
            is_script = file.suffix in SCRIPT_SUFFIXES or start == b"#!"
            return (start + stream.read(_LARGEST_SCRIPT)).decode(errors="replace") if is_script else ""

    def real(self, path: Path) -> Path | None:
        """The path with its links followed; None if they lead out of the harness."""
        real = Path(os.path.realpath(self.top / path))
        return real.relative_to(self._real_top) if real.is_relative_to(self._real_top) else None

    def is_ignored(self, path: Path) -> bool:
        """Whether git ignores it. Known only for paths under the client's folder."""
        return not self._ignored.isdisjoint((path, *path.parents))

    @cached_property
    def _ignored(self) -> set[Path]:
        flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listing = git.ask(self.top, "ls-files", *flags, "--", str(CLIENT_FOLDER)) or ""
        return {Path(name) for name in listing.split("\0") if name}

    def libraries_named(self, name: str, user: Path) -> set[Path]:
        """Those in the folder of `user`, the file that names it, or above; failing that, any of that name."""
        stems = {name, name.removesuffix(".py")}
        nearby = {
            path
            for folder in user.parents
            for stem in stems
            for path in self.matching(glob.escape((folder / stem).as_posix()))
        }
        return {path for path in nearby if self._is_library(path)} or self._libraries.get(name, set())

    def _is_library(self, path: Path) -> bool:
        return os.path.isfile(self.top / path) or any(file.suffix == ".py" for file in self.under(path))

    @cached_property
    def _libraries(self) -> dict[str, set[Path]]:
        """By file name. Any folder with Python code in it may be a package, and is listed as `<folder>.py`."""
        index: dict[str, set[Path]] = {}
        for file in self.under(Path(), _SEARCH_DEPTH):
            index.setdefault(file.name, set()).add(file)
            for folder in file.parents if file.suffix == ".py" else ():
                index.setdefault(f"{folder.name}.py", set()).add(folder)
        return index
