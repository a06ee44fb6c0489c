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
from harness_retro.repos.history import KnownHistory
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
    def __init__(self, folders: Folders, disk: Disk, history: KnownHistory) -> None:
        self.disk = disk
        self.users = list(dict.fromkeys(map(disk.real, folders.users)))
        # If not, all that we have is a clone, which lacks the ignored and untracked files.
        self.has_project = folders.project.is_absolute() and disk.kind(folders.project) == "folder"
        # As the sessions spell it.
        self.project = folders.project
        own = _project_and_harness(folders, disk) if self.has_project else [disk.real(folders.harness)]
        # The project's comes first.
        self.checkouts = [Checkout(folder, disk, disk.real(folders.retros), history) for folder in own]
        # The first fault of each file.
        self.unread: dict[str, Unread] = {}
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

    def read_if_text(self, path: Path, scope: Scope) -> Text | None:
        """For what a hook runs. A compiled program, or an `.env` that it takes in, is no fault of the harness."""
        name = self.name_of(self.disk.real(path))
        was_noted, text = name in self.unread, self.read(path, scope)
        if not was_noted and name in self.unread and self.unread[name].why in ("not-utf8", "too-large", "private"):
            del self.unread[name]
        return text

    def peek(self, path: Path) -> str | None:
        """The text of a repository's file that is no part of the harness, so that its faults are not noted."""
        try:
            is_readable = self.disk.kind(path) == "file" and self.checkout_of(self.disk.real(path))
            return self.disk.content(path).decode("utf-8-sig").replace("\r\n", "\n") if is_readable else None
        except (OSError, UnicodeDecodeError):
            return None

    def note(self, unread: Unread) -> None:
        self.unread.setdefault(unread.file, unread)

    def children(self, folder: Path, scope: Scope) -> list[Path]:
        if (kind := self.disk.kind(folder)) == "dead-link":
            self.note(Unread(self.name_of(folder), "missing"))
        if kind != "folder":
            return []
        if not self._is_trusted(scope) and not self.holds(self.disk.real(folder)):
            self.note(Unread(self.name_of(folder), "outside"))
            return []
        if fault := self.disk.fault_in_listing(folder):
            self.note(Unread(self.name_of(folder), "unreadable", fault))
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

    def may_lack(self, path: Path) -> bool:
        """Whether the owner may have the file though it is not here: git ignores it, and this is only a clone."""
        if self.has_project or (checkout := self.checkout_of(path)) is None:
            return False
        return bool(checkout.ignored([checkout.inside(path)]))

    def name_of(self, path: Path) -> str:
        checkout = self.checkout_of(path)
        user = next((user for user in self.users if path.is_relative_to(user)), None)
        # Where one lies in the other, the inner one gives the name.
        if user and (checkout is None or user.is_relative_to(checkout.path)):
            return USER_FOLDER + path.relative_to(user).as_posix()
        if checkout is None:
            home = Path.home()
            return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else path.as_posix()
        inside, first = checkout.inside(path), self.checkouts[0].path
        # The project and a harness beside it may both have a CLAUDE.md.
        is_ambiguous = not first.is_relative_to(checkout.path) and self.disk.kind(first / inside) != "absent"
        return f"{checkout.path.name}/{inside}" if is_ambiguous else inside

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
            if len(content) > limits.SMALL_FILE:
                self.note(Unread(file, "too-large"))
                return None
            # Git ends a line at a newline alone, and the dates must fit.
            lines = [line.rstrip() for line in content.decode("utf-8-sig").removesuffix("\n").split("\n")]
        except OSError as error:
            self.note(Unread(file, "unreadable", error.strerror or ""))
            return None
        except UnicodeDecodeError as error:
            self.note(Unread(file, "not-utf8", line=error.object.count(b"\n", 0, error.start) + 1))
            return None
        if lines[0].startswith("---\r"):
            self.note(Unread(file, "broken", "its lines end in CR alone", 1))
        return lines

    def _is_trusted(self, scope: Scope) -> bool:
        """A user's links may lead anywhere. But a repository's settings can name its own folder as the user's."""
        return scope == "user" and not any(map(self.checkout_of, self.users))

    def holds(self, path: Path) -> bool:
        return bool(self.checkout_of(path)) or any(map(path.is_relative_to, self.users))

    def _may_open(self, real: Path, scope: Scope) -> bool:
        if self._is_trusted(scope) or self.checkout_of(real):
            return True
        return any(_is_shared(user, real, scope) for user in self.users if real.is_relative_to(user))


def _is_shared(user: Path, path: Path, scope: Scope) -> bool:
    """Whether others than the user may ask for a file in the user's folder, which also holds transcripts and memory."""
    top = path.relative_to(user).parts[0]
    if scope == "plugin":
        return top == "plugins"
    # A repository's settings can name any folder as the user's.
    return "claude" in user.name.lower() and (top == "hooks" or (path.suffix == ".md" and top != "projects"))


def is_private(path: Path) -> bool:
    return _PRIVATE.search(path.as_posix()) is not None


def _project_and_harness(folders: Folders, disk: Disk) -> list[Path]:
    project, harness = disk.real(folders.project), disk.real(folders.harness)
    ours, theirs = repository_at(str(harness)), repository_at(str(project))
    if ours and theirs and ours.is_another_checkout_of(theirs):
        # Two checkouts of one repository. The sessions ran in the project's, which also has the local settings.
        harness = Path(theirs.top) / harness.relative_to(ours.top)
    return list(dict.fromkeys([project, harness]))
