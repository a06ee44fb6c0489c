"""Which branch tips were squashed or rebased into the default branch. A few git calls serve any number of tips."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from harness_retro.repos import git

# How far back the default branch is searched.
COMMITS_SEARCHED = 5000
# Path -> its new mode and blob; None for a deleted file.
Change = dict[str, str | None]
_RAW = re.compile(r"([0-9a-f]{40,64})\0|:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]*)\0")
_DIFF = ("diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


class Unmerged:
    """The commits that the tips have and the default branch lacks."""

    def __init__(self, repository: Path, main: str, tips: Iterable[str]) -> None:
        self._repository, self._main, wanted = repository, main, set(tips)
        listing = git.read(repository, "rev-list", "--parents", "--stdin", stdin=git.lines([*wanted, f"^{main}"]))
        self._parents = {commit: parents for commit, *parents in map(str.split, listing.splitlines())}
        self._own = {tip: self._own_commits(tip) for tip in wanted if tip in self._parents}
        self._forks = {tip: fork for tip in self._own if (fork := self._fork(tip))}
        self.changes = self._changes(f"{tip} {fork}" for tip, fork in self._forks.items())

    def __contains__(self, tip: str) -> bool:
        return tip in self._own

    def copied(self) -> set[str]:
        """The tips all of whose work is in the default branch under other commits."""
        if not self.changes:
            return set()
        tree = self._tree()
        copied = {tip for tip, change in self.changes.items() if all(tree.get(path) == change[path] for path in change)}
        copied |= self._by_patch(self.changes.keys() - copied)
        # A branch that lags behind one that was merged has nothing of its own.
        return self._own.keys() & {commit for tip in copied for commit in self._own[tip]}

    def _own_commits(self, tip: str) -> set[str]:
        found, pending = set(), [tip]
        while pending:
            if (commit := pending.pop()) in self._parents and commit not in found:
                found.add(commit)
                pending += self._parents[commit]
        return found

    def _fork(self, tip: str) -> str | None:
        bases = {parent for commit in self._own[tip] for parent in self._parents[commit]} - self._own[tip]
        return git.ask(self._repository, "merge-base", self._main, tip) if len(bases) > 1 else min(bases, default=None)

    def _by_patch(self, tips: set[str]) -> set[str]:
        if not tips:
            return set()
        newest_first = self._main_since({self._forks[tip] for tip in tips})
        ages = {commit: age for age, commit in enumerate(newest_first)}
        # What was resolved in a merge commit is in no patch, so such a branch must match as a whole.
        linear = {tip for tip in tips if all(len(self._parents[commit]) == 1 for commit in self._own[tip])}
        own_changes = self._changes({commit for tip in linear for commit in self._own[tip]})
        theirs = self._changes(newest_first)
        # Patches are costly, so only those that touch the same files on both sides are read.
        shared = _file_sets(theirs) & (_file_sets(own_changes) | _file_sets({tip: self.changes[tip] for tip in tips}))
        landed: dict[bytes, int] = {}
        for commit, digest in self._digests(_touching(theirs, shared)).items():
            landed[digest] = min(ages[commit], landed.get(digest, len(ages)))
        whole = self._digests(f"{tip} {self._forks[tip]}" for tip in tips.intersection(_touching(self.changes, shared)))
        each = self._digests(_touching(own_changes, shared))

        def has_landed(digest: bytes | None, tip: str) -> bool:
            """Only a commit after the fork counts: an earlier one was undone, or the branch would not repeat it."""
            return digest in landed and landed[digest] < ages.get(self._forks[tip], len(ages))

        squashed = {tip for tip in tips if has_landed(whole.get(tip), tip)}
        return squashed | {
            tip
            for tip in linear
            if all(has_landed(each.get(commit), tip) for commit in self._own[tip] & own_changes.keys())
        }

    def _main_since(self, forks: set[str]) -> list[str]:
        oldest = git.ask(self._repository, "merge-base", "--octopus", *forks)
        limits = [f"--max-count={COMMITS_SEARCHED}", self._main, *([f"^{oldest}"] if oldest else [])]
        return git.read(self._repository, "rev-list", "--date-order", *limits, "--").split()

    def _tree(self) -> dict[str, str]:
        listing = git.read(self._repository, "ls-tree", "-r", "-z", "--full-tree", self._main)
        return {path: f"{mode} {blob}" for mode, blob, path in re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", listing)}

    def _changes(self, commits: Iterable[str]) -> dict[str, Change]:
        """Each commit against its parent, or against the one named after it. Those that change nothing are absent."""
        changes: dict[str, Change] = {}
        current: Change = {}
        listing = git.read(self._repository, *_DIFF, "--raw", "-z", stdin=git.lines(commits))
        for commit, mode, blob, status, path in _RAW.findall(listing):
            if commit:
                current = changes[commit] = {}
            else:
                current[path] = None if status == "D" else f"{mode} {blob}"
        return changes

    def _digests(self, commits: Iterable[str]) -> dict[str, bytes]:
        """A digest of each patch. Unlike `git patch-id`, it counts white space and only one line of context."""
        patches = git.read(self._repository, *_DIFF, "--patch", "-U1", "--full-index", stdin=git.lines(commits))
        _, *parts = re.split(r"^([0-9a-f]{40,64})\n", f"{patches}\n", flags=re.MULTILINE)
        places = re.compile(r"^(?:@@ .*|index .*(?!.|\nBinary))", re.MULTILINE)
        return {
            commit: hashlib.sha256(places.sub("", patch).encode(errors="surrogateescape")).digest()
            for commit, patch in zip(parts[::2], parts[1::2], strict=True)
        }


def _file_sets(changes: Mapping[str, Change]) -> set[frozenset[str]]:
    return set(map(frozenset, changes.values()))


def _touching(changes: Mapping[str, Change], file_sets: set[frozenset[str]]) -> list[str]:
    return [commit for commit, change in changes.items() if frozenset(change) in file_sets]
