"""Which branch tips were squashed or rebased into the default branch, alone or as part of a stack."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from harness_retro.repos import git
from harness_retro.repos.edits import Edit, Patches, read_contents, read_edits
from harness_retro.repos.trails import Trail, follow, have_landed

# How far back the default branch is searched.
COMMITS_SEARCHED = 5000


class Unmerged:
    """The commits that the tips have and the default branch lacks."""

    def __init__(self, repository: Path, main: str, tips: Iterable[str]) -> None:
        self._repository, self._main, wanted = repository, main, set(tips)
        self._parents = _read_parents(repository, [*wanted, f"^{main}"])
        self._order = {commit: place for place, commit in enumerate(self._parents)}
        self._own = {tip: self._own_commits(tip) for tip in wanted if tip in self._parents}
        self._forks = {tip: fork for tip in self._own if (fork := self._fork(tip))}
        # What each tip changes as a whole, by path.
        self.changes = read_edits(repository, self._forks)
        # The same for single commits, read only for the tips that may have landed.
        self._edits: dict[str, dict[str, Edit]] = {}
        self._patches = Patches(repository)

    def __contains__(self, tip: str) -> bool:
        return tip in self._own

    def copied(self) -> set[str]:
        """The tips all of whose work is in the default branch under other commits."""
        merged: set[str] = set()
        found = self._landed({tip: set() for tip in self.changes}) | self._caught_up()
        while found:
            # A branch that lags behind one that was merged has nothing of its own.
            merged.update(*(self._own[tip] for tip in found))
            neighbours = {tip for tip in self.changes.keys() - merged if self._shares_commits(tip, found)}
            found = self._landed({tip: self._merged_beside(tip, merged) for tip in neighbours})
        return self._own.keys() & merged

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

    def _shares_commits(self, tip: str, others: Iterable[str]) -> bool:
        return any(not self._own[tip].isdisjoint(self._own[other]) for other in others)

    def _merged_beside(self, tip: str, merged: set[str]) -> set[str]:
        """The commits of the merged branches in the tip's stack. What reached one of them reached the default too."""
        stack = (other for other in self._own.keys() & merged if self._shares_commits(tip, [other]))
        return {commit for other in stack for commit in self._own[other]}

    def _caught_up(self) -> set[str]:
        """The tips that took the default branch in after they were merged, and so no longer differ from it."""
        merges = (tip for tip in self._forks.keys() - self.changes.keys() if len(self._parents[tip]) > 1)
        before = {tip: self._parents[tip][0] for tip in merges}
        copied = Unmerged(self._repository, self._main, before.values()).copied() if before else set()
        return {tip for tip in before if before[tip] in copied}

    def _landed(self, stacks: Mapping[str, set[str]]) -> set[str]:
        """`stacks` gives each tip to judge, and the commits that count as the default branch's for it."""
        tips = [tip for tip, stack in stacks.items() if stack or self._may_have_landed(tip)]
        unread = {commit for tip in tips for commit in self._own[tip] | stacks[tip]} - self._edits.keys()
        bases = {commit: self._parents[commit][0] for commit in unread if self._parents[commit]}
        self._edits |= {commit: {} for commit in unread} | read_edits(self._repository, bases)
        trails = {tip: self._trails(tip, stacks[tip]) for tip in tips}
        follow(trails.values(), self._patches)
        return {tip for tip in tips if have_landed(trails[tip])}

    def _may_have_landed(self, tip: str) -> bool:
        """Most open branches change a file that the default branch has not touched since."""
        return all(
            self._mainline.contents.get(path) == edit.new.content or self._mainline.edits_since(self._forks[tip], path)
            for path, edit in self.changes[tip].items()
        )

    def _trails(self, tip: str, stack: set[str]) -> list[Trail]:
        own, fork, changes = self._own[tip], self._forks[tip], self.changes[tip]
        ours, beside = self._by_path(own), self._by_path(stack)
        # A merge commit also lists the files that it only took in, which are not the branch's work.
        touched = {path for commit in own if len(self._parents[commit]) == 1 for path in self._edits[commit]}
        trails = []
        for path in touched | changes.keys():
            whole = changes.get(path) or self._unchanged(tip, path, ours[path][0])
            versions = [whole.old, *(edit.new for edit in ours[path]), whole.new]
            theirs = _not_undone(beside[path], own) + self._mainline.edits_since(fork, path)
            trails.append(Trail(path, versions, theirs, self._mainline.contents.get(path)))
        return trails

    def _unchanged(self, tip: str, path: str, first: Edit) -> Edit:
        """For a file that is the same at the tip and at the fork. A merge may have dropped its only edits."""
        commit = tip
        while path not in self._edits[commit] and self._parents[commit] and self._parents[commit][0] in self._parents:
            commit = self._parents[commit][0]
        last = self._edits[commit].get(path)
        version = last.new if last else first.old
        return Edit(version, version)

    def _by_path(self, commits: set[str]) -> defaultdict[str, list[Edit]]:
        return _by_path(self._edits[commit] for commit in sorted(commits, key=self._order.__getitem__))

    @cached_property
    def _mainline(self) -> "_Mainline":
        return _Mainline(self._repository, self._main, {self._forks[tip] for tip in self.changes})


class _Mainline:
    """The default branch's files as they are now, and its edits since the oldest fork."""

    def __init__(self, repository: Path, main: str, forks: set[str]) -> None:
        oldest = git.ask(repository, "merge-base", "--octopus", *forks)
        parents = _read_parents(repository, [main, *([f"^{oldest}"] if oldest else [])], COMMITS_SEARCHED)
        self._order = {commit: place for place, commit in enumerate(parents)}
        bases = {commit: its[0] for commit, its in parents.items() if len(its) == 1}
        self._edits = _by_path(read_edits(repository, bases).values())
        self.contents = read_contents(repository, main)

    def edits_since(self, fork: str, path: str) -> list[Edit]:
        """Only a commit after the fork counts: an earlier one was undone, or the branch would not repeat it."""
        edits = self._edits[path]
        return edits[bisect_right(edits, self._order.get(fork, -1), key=lambda edit: self._order[edit.new.commit]) :]


def _read_parents(repository: Path, revisions: list[str], newest: int = -1) -> dict[str, list[str]]:
    """Oldest first, and no commit before its parents."""
    options = ("--parents", "--date-order", "--reverse", f"--max-count={newest}", "--stdin")
    listing = git.read(repository, "rev-list", *options, stdin=git.lines(revisions))
    return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}


def _by_path(commits: Iterable[Mapping[str, Edit]]) -> defaultdict[str, list[Edit]]:
    by_path = defaultdict(list)
    for edits in commits:
        for path, edit in edits.items():
            by_path[path].append(edit)
    return by_path


def _not_undone(edits: list[Edit], shared: set[str]) -> list[Edit]:
    """What a branch took in and then reverted did not go on with it."""
    last_place = {edit.new.content: place for place, edit in enumerate(edits)}
    return [
        edit
        for place, edit in enumerate(edits)
        if edit.new.commit in shared or last_place.get(edit.old.content, -1) < place
    ]
