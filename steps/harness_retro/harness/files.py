"""Opens the files of a harness: which may be opened, what they are called, and which could not be read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.core import limits
from harness_retro.harness.checkout import Checkout
from harness_retro.harness.contents import Place, Scope, Unread
from harness_retro.harness.disk import Disk, Folders
from harness_retro.repos.identity import repository_at

USER_FOLDER = "~/.claude/"
# Redaction goes by patterns, and these hold secrets of any shape.
_PRIVATE = re.compile(
    r"/\.(?:git|ssh)/|/(?:\.env(?!\.(?:example|sample|template)$)(?:\.[^/]*|rc)?|settings(?:\.local)?\.json"
    r"|\.(?:mcp|claude|credentials)\.json|\.netrc|\.npmrc)$",
    re.IGNORECASE,
)
_DEEPEST_FOLDER = 6


class Text(Struct, frozen=True):
    """A file as it is, not redacted."""

    path: Path
    # As a place names it.
    file: str
    scope: Scope
    lines: list[str]

    def place(self, line: int = 0) -> Place:
        return Place(self.file, line)


class Files:
    def __init__(self, folders: Folders, disk: Disk) -> None:
        self.disk = disk
        self.users = list(dict.fromkeys(map(disk.real, folders.users)))
        # The project's comes first.
        self.checkouts = [Checkout(folder, disk) for folder in _checkout_folders(folders, disk)]
        self.unread: list[Unread] = []
        # The real path of each file that was read, by its name.
        self.opened: dict[str, Path] = {}

    def read(self, path: Path, scope: Scope, is_settings: bool = False) -> Text | None:
        """None if it is absent, or is noted as unread. The text of settings is never kept, so they may be private."""
        kind, real = self.disk.kind(path), self.disk.real(path)
        if kind == "dead-link":
            self.note(Unread(self.name_of(path), "missing"))
        if kind != "file":
            return None
        if not self._may_open(real, scope):
            self.note(Unread(self.name_of(path), "outside"))
        elif not is_settings and is_private(real):
            self.note(Unread(self.name_of(path), "private"))
        else:
            # A link's lines are edited, and dated, in the file that it leads to.
            file = self.name_of(real if scope != "user" and self.checkout_of(real) else path)
            if (lines := self._lines(real, file)) is not None:
                self.opened[file] = real
                return Text(path, file, scope, lines)
        return None

    def peek(self, path: Path) -> str | None:
        """The text of a repository's file that is no part of the harness, so that its faults are not noted."""
        try:
            is_readable = self.disk.kind(path) == "file" and self.checkout_of(self.disk.real(path))
            return self.disk.content(path).decode("utf-8-sig").replace("\r\n", "\n") if is_readable else None
        except (OSError, UnicodeDecodeError):
            return None

    def note(self, unread: Unread) -> None:
        if unread not in self.unread:
            self.unread.append(unread)

    def children(self, folder: Path, scope: Scope) -> list[Path]:
        if (kind := self.disk.kind(folder)) == "dead-link":
            self.note(Unread(self.name_of(folder), "missing"))
        if kind != "folder":
            return []
        if not self._is_trusted(scope) and not self._holds(self.disk.real(folder)):
            self.note(Unread(self.name_of(folder), "outside"))
            return []
        return [folder / name for name in self.disk.names(folder)]

    def markdown_below(self, folder: Path, scope: Scope) -> Iterator[Path]:
        """Each real folder is entered once, so a loop of links ends."""
        level, entered = [folder], set()
        for _ in range(_DEEPEST_FOLDER):
            inner = []
            for parent in level:
                if (real := self.disk.real(parent)) not in entered:
                    entered.add(real)
                    inner += self.children(parent, scope)
            yield from (path for path in inner if path.suffix == ".md")
            level = [path for path in inner if path.suffix != ".md" and path.name not in (".git", "node_modules")]

    def checkout_of(self, path: Path) -> Checkout | None:
        """The outermost that holds it."""
        holders = (checkout for checkout in self.checkouts if path.is_relative_to(checkout.path))
        return min(holders, key=lambda checkout: len(checkout.path.parts), default=None)

    def name_of(self, path: Path) -> str:
        checkout = self.checkout_of(path)
        for user in self.users:
            if path.is_relative_to(user) and not (
                checkout and checkout.path.is_relative_to(user) and checkout.path != user
            ):
                return USER_FOLDER + path.relative_to(user).as_posix()
        if checkout is None:
            return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)
        inside, first = path.relative_to(checkout.path).as_posix(), self.checkouts[0].path
        # The project and a harness beside it may both have a CLAUDE.md.
        is_ambiguous = not first.is_relative_to(checkout.path) and not checkout.path.is_relative_to(first)
        return (
            f"{checkout.path.name}/{inside}" if is_ambiguous and self.disk.kind(first / inside) != "absent" else inside
        )

    def resolve(self, written: str, folder: Path) -> Path:
        """Where a path leads that was written in the folder. `~/.claude` is the user's folder, wherever that is."""
        if written.startswith(USER_FOLDER) and self.users:
            folder, written = self.users[0], written.removeprefix(USER_FOLDER)
        elif written.startswith("~/"):
            folder, written = Path.home(), written[2:]
        return Path(os.path.normpath(folder / written))

    def _lines(self, path: Path, file: str) -> list[str] | None:
        try:
            content = self.disk.content(path)
            if len(content) <= limits.SMALL_FILE:
                # Git ends a line at a newline alone, and the dates must fit.
                return [line.rstrip() for line in content.decode("utf-8-sig").removesuffix("\n").split("\n")]
            self.note(Unread(file, "too-large"))
        except OSError as error:
            self.note(Unread(file, "unreadable", error.strerror or ""))
        except UnicodeDecodeError as error:
            self.note(Unread(file, "not-utf8", line=error.object.count(b"\n", 0, error.start) + 1))
        return None

    def _is_trusted(self, scope: Scope) -> bool:
        """A user's links may lead anywhere. But a repository's settings can name its own folder as the user's."""
        return scope == "user" and not any(map(self.checkout_of, self.users))

    def _holds(self, real: Path) -> bool:
        return bool(self.checkout_of(real)) or any(map(real.is_relative_to, self.users))

    def _may_open(self, real: Path, scope: Scope) -> bool:
        if self._is_trusted(scope) or self.checkout_of(real):
            return True
        # The user's folder also holds transcripts and memory, which no repository may ask for.
        inside = [real.relative_to(user).parts for user in self.users if real.is_relative_to(user)]
        if scope in ("user", "plugin"):
            return bool(inside)
        return any(parts[0] == "hooks" or (real.suffix == ".md" and parts[0] != "projects") for parts in inside)


def is_private(path: Path) -> bool:
    return _PRIVATE.search(path.as_posix()) is not None


def _checkout_folders(folders: Folders, disk: Disk) -> list[Path]:
    harness = disk.real(folders.harness)
    if not folders.project.is_absolute() or disk.kind(folders.project) != "folder":
        return [harness]
    project = disk.real(folders.project)
    ours, theirs = repository_at(str(harness)), repository_at(str(project))
    if ours and theirs and ours.top != theirs.top and ours.is_same_as(theirs):
        # Two checkouts of one repository. The sessions ran in the project's, which also has the local settings.
        harness = Path(theirs.top) / harness.relative_to(ours.top)
    return list(dict.fromkeys([project, harness]))
