"""What the latest commits took away: a file, or a name that a file defined."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path

from harness_retro.repos import git
from harness_retro.repos.line_dates import moment_at

# Looking further back would take seconds in a large repository.
_COMMITS = 3000
_VERSIONS_OPENED = 6
_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) \w\0")


class Removals:
    """Paths are from the folder, which may lie below the repository's top."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of_files(self, paths: Collection[str]) -> dict[str, str]:
        """The moment of the latest removal of each file at or below the paths, and of each folder that it lay in."""
        found: dict[str, str] = {}
        for moment, changes in self._log(paths, "--diff-filter=D", "--name-only"):
            for path in changes.strip("\0\n").split("\0"):
                while path and path not in found:
                    found[path] = moment
                    path = path.rpartition("/")[0]
        return found

    def of_name(self, name: str, paths: Collection[str], defines: Callable[[str], bool]) -> str | None:
        """When one of the files last ceased to define the name. `defines` is asked about a file's text."""
        options = (f"-S{name}", "--raw", "--no-abbrev", "--no-textconv")
        changes = [(moment, it) for moment, text in self._log(paths, *options) for it in _CHANGE.findall(text)]
        for moment, (before, after) in changes[:_VERSIONS_OPENED]:
            if defines(self._text(before)) and not defines(self._text(after)):
                return moment
        return None

    def _text(self, blob: str) -> str:
        text = git.ask(self._folder, "cat-file", "blob", blob) or ""
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    @cached_property
    def _commits(self) -> list[str]:
        return (git.ask(self._folder, "rev-list", "--no-merges", f"--max-count={_COMMITS}", "HEAD", "--") or "").split()

    def _log(self, paths: Iterable[str], *options: str) -> list[tuple[str, str]]:
        """The moment and the changes of each commit, the latest first."""
        literal = [f":(literal){path}" for path in paths if "\n" not in path]
        if not (literal and self._commits):
            return []
        command = ("log", "--no-walk=unsorted", "--format=%x01%at", "--no-renames", "--relative", "-z", *options)
        try:
            output = git.read(self._folder, *command, "--stdin", stdin=git.lines([*self._commits, "--", *literal]))
        except git.GitError:
            return []
        entries = (entry.partition("\0") for entry in output.split("\x01"))
        return [(moment_at(time), changes) for time, _, changes in entries if time.isdecimal()]
