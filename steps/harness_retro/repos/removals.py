"""What the latest commits took away: files, and names that files defined. Each commit is looked into only once."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from harness_retro.core.memo import key_of
from harness_retro.repos import git
from harness_retro.repos.line_dates import moment_at

# Looking further back would make the first run in a large repository long.
_COMMITS = 3000
_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) (\w)\0([^\0]*)\0")

# What each commit removed, by the question that was asked and the commit's key.
KnownRemovals = dict[str, dict[bytes, list[bytes]]]


class _Commit(Struct, frozen=True):
    id: str
    time: str
    # Of its id and its parent's, since the oldest commit of a shallow clone may gain a parent.
    key: bytes


class _Change(Struct, frozen=True):
    # The ids of the file's two versions.
    before: str
    after: str
    # `D` for a removal, `A` for a new file.
    status: str
    path: str


class Removals:
    """Paths are from the folder, which may lie below the repository's top."""

    def __init__(self, folder: Path, known: KnownRemovals) -> None:
        """`known` is what earlier runs found, and is brought up to date."""
        self._folder, self._known = folder, known
        self._changes: dict[str, list[_Change]] = {}

    @cached_property
    def of_paths(self) -> dict[str, str]:
        """The moment of the latest removal of each file, and of a file from each folder."""

        def removed(changes: list[list[_Change]]) -> Iterator[Iterable[str]]:
            return ([change.path for change in of_commit if change.status == "D"] for of_commit in changes)

        found: dict[str, str] = {}
        for path, moment in self._answers("paths", removed):
            while path and path not in found:
                found[path] = moment
                path = path.rpartition("/")[0]
        return found

    def of_names(self, file: re.Pattern[str], names_in: Callable[[str], frozenset[str]]) -> dict[str, str]:
        """When each name last left a file whose path matches. `names_in` is given the file's text."""

        def dropped(changes: list[list[_Change]]) -> Iterator[Iterable[str]]:
            wanted = [[it for it in of_commit if it.status != "A" and file.search(it.path)] for of_commit in changes]
            versions = {version for of_commit in wanted for it in of_commit for version in (it.before, it.after)}
            names = {version: names_in(text) for version, text in self._texts(versions)}
            none = frozenset[str]()
            for of_commit in wanted:
                yield [name for it in of_commit for name in names.get(it.before, none) - names.get(it.after, none)]

        return dict(reversed(list(self._answers(file.pattern, dropped))))

    def _answers(
        self, question: str, answer: Callable[[list[list[_Change]]], Iterator[Iterable[str]]]
    ) -> Iterator[tuple[str, str]]:
        """Each thing that was removed, with its moment, the latest first. `answer` is asked about new commits."""
        known = self._known.get(question, {})
        new = [commit for commit in self._commits if commit.key not in known]
        try:
            for commit, things in zip(new, answer(self._changes_of(new)), strict=True):
                known[commit.key] = [thing.encode(errors="surrogatepass") for thing in things]
        except git.GitError:
            # A partial clone lacks older trees or files.
            return
        self._known[question] = {commit.key: known[commit.key] for commit in self._commits}
        for commit in self._commits:
            if removed := known[commit.key]:
                moment = moment_at(commit.time)
                yield from ((thing.decode(errors="surrogatepass"), moment) for thing in removed)

    @cached_property
    def _commits(self) -> list[_Commit]:
        log = git.ask(self._folder, "log", "--no-merges", f"--max-count={_COMMITS}", "--format=%at %H %P", "HEAD", "--")
        rows = re.finditer(r"^(\d+) (\w+).*", log or "", re.MULTILINE)
        return [_Commit(row[2], row[1], key_of(row[0].encode())) for row in rows]

    def _changes_of(self, commits: list[_Commit]) -> list[list[_Change]]:
        if unseen := [commit.id for commit in commits if commit.id not in self._changes]:
            options = ("--no-walk", "--format=%x01%H", "--raw", "--no-abbrev", "--no-renames", "--relative", "-z")
            log = git.read(
                self._folder, "-c", "log.showRoot=false", "log", *options, "--stdin", stdin=git.lines(unseen)
            )
            for commit, _, changes in (entry.partition("\0") for entry in log.split("\x01")):
                self._changes[commit] = [_Change(*fields) for fields in _CHANGE.findall(changes)]
        return [self._changes.get(commit.id, []) for commit in commits]

    def _texts(self, versions: set[str]) -> Iterator[tuple[str, str]]:
        # A removed file's later version is missing.
        for blob in filter(None, git.objects(self._folder, versions)):
            yield blob.id, blob.content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
