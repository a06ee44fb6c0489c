"""The files of the project or the harness, as far as they can be listed quickly."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path

from harness_retro.harness.disk import Disk
from harness_retro.repos.history import KnownHistory
from harness_retro.repos.removals import Removals

# Without git nothing says which trees are generated, so only the top of the folder is walked.
_DEPTH_WITHOUT_GIT, _FILES_WITHOUT_GIT = 3, 2000
_NEVER_WALKED = ("node_modules", "venv", "__pycache__")
# Git takes a path that does not exist for a folder only when it is asked about something in it.
_CHILD = "/%"
_COMMON_NAMES = ("index", "readme", "skill", "main", "mod", "lib", "__init__", "types", "utils", "config", "package")


class Checkout:
    def __init__(self, path: Path, disk: Disk, retros: Path, history: KnownHistory) -> None:
        self.path, self._disk = path, disk
        self.removals = Removals(path, history.removals.setdefault(os.fsencode(path), {}))
        # Every retro adds files there, which would make the next run read the harness anew.
        listed = disk.files(path, but=self.inside(retros) if retros.is_relative_to(path) else "")
        # Only then does a file that is not in the list tell anything.
        self.is_in_git = bool(listed) and bool(disk.head(path))
        # From the folder, with `/`. A submodule or another repository inside it is one entry.
        self.files = [file.rstrip("/") for file in listed] or self._walked()

    @property
    def inner_repositories(self) -> list[str]:
        """Those of a workspace, whose files its own git does not list."""
        names = self._disk.names(self.path)
        return [name for name in names if self._disk.kind(self.path / name / ".git") != "absent"]

    def inside(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def successor_of(self, path: str) -> str:
        """The one file that has its place with another ending, or its name in another folder. Else empty."""
        (folder, name), stem = posixpath.split(path), posixpath.splitext(path)[0]
        namesakes = [it for it in self.by_name.get(name, []) if it != path]
        retyped = [it for it in self.files_in(folder) if it != path and posixpath.splitext(it)[0] == stem]
        moved_with_folder = [it for it in namesakes if f"/{it}".endswith(f"/{posixpath.basename(folder)}/{name}")]
        moved = [] if posixpath.splitext(name)[0].lower() in _COMMON_NAMES or "." not in name else namesakes
        return next((found[0] for found in (retyped, moved_with_folder, moved) if len(found) == 1), "")

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Its files and folders by their last names."""
        folders: set[str] = set()
        for file in self.files:
            while (file := file.rpartition("/")[0]) and file not in folders:
                folders.add(file)
        found = defaultdict(list)
        for path in [*self.files, *sorted(folders)]:
            found[path.rpartition("/")[2]].append(path)
        return dict(found)

    def has(self, path: str) -> bool:
        """On the disk, where ignored files are too. Asked from the top down, so that many paths share a few looks."""
        return all(
            self._disk.kind(self.path / part) != "absent" for part in accumulate(path.split("/"), posixpath.join)
        )

    def files_in(self, folder: str) -> list[str]:
        """Without those of its subfolders."""
        return self._by_folder.get(folder, [])

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file in self.files:
            found[file.rpartition("/")[0]].append(file)
        return dict(found)

    def ending_in(self, path: str) -> list[str]:
        """The files and folders that the path could mean from some folder."""
        return [it for it in self.by_name.get(posixpath.basename(path), []) if f"/{it}".endswith(f"/{path}")]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git would ignore, as a file or as a folder. They need not exist."""
        # Git refuses the whole question for one path beyond a link. What is there, it would never list.
        asked = set(paths)
        unasked = {path for path in asked if self._is_beyond_an_entry(path)}
        spellings = (f"./{path}{end}" for path in asked - unasked for end in ("", _CHILD))
        return unasked | {it[2:].removesuffix(_CHILD) for it in self._disk.ignored(self.path, spellings)}

    def _is_beyond_an_entry(self, path: str) -> bool:
        """Whether it leads through a link, or into a submodule or another repository."""
        parents = [parent.as_posix() for parent in Path(path).parents][:-1]
        is_linked = self._disk.real(self.path / path) != self.path / path
        return is_linked or not self._entries.isdisjoint(parents)

    @cached_property
    def _entries(self) -> frozenset[str]:
        return frozenset(self.files)

    def _walked(self) -> list[str]:
        """Hidden files are left out. The client's are read by name, and ours change with every run."""
        found: list[str] = []
        folders = [""]
        for _ in range(_DEPTH_WITHOUT_GIT):
            names = ((folder, name) for folder in folders for name in self._disk.names(self.path / folder))
            visible = (folder + name for folder, name in names if name[0] != "." and name not in _NEVER_WALKED)
            level = list(islice(visible, _FILES_WITHOUT_GIT - len(found)))
            found += level
            folders = [f"{path}/" for path in level if self._disk.kind(self.path / path) == "folder"]
        return sorted(found)
