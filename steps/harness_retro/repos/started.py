"""Tells a branch that was merged from one that was only just started. The default branch contains both."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from harness_retro.repos import git

_WORK = re.compile(r"commit|cherry-pick|revert|am:")
_FRESH_START = re.compile(r"reset: |branch: ")
_DAY = 24 * 60 * 60


class Tip(Struct, frozen=True):
    commit: str
    time: int


class _Move(Tip, frozen=True):
    """A reflog entry."""

    reason: str


class Starts:
    def __init__(self, repository: Path, default: str, tips: Mapping[str, Tip], days: int) -> None:
        self._tips, main = tips, tips[git.REMOTE + default]
        # Measured from the default branch's last commit, because a step's result must not depend on the clock.
        self._recent = main.time - days * _DAY
        self._mainline = set(git.read(repository, "rev-list", "--first-parent", main.commit, "--").split())
        self._moves = _reflogs(repository, list(tips))
        self._made_on = _branches_of_commits(_reflogs(repository, ["HEAD"])["HEAD"])
        for ref, moves in self._moves.items():
            self._made_on |= {move.commit: git.branch_name(ref) for move in moves if _WORK.match(move.reason)}
        for move in self._moves[git.LOCAL + default]:
            if found := re.match(r"(?:merge (?:origin/)?|pull .*?origin )(\S+): Fast-forward", move.reason):
                self._made_on.setdefault(move.commit, found[1])

    def is_just_started(self, refs: list[str]) -> bool:
        """`refs` are one branch, here and on the remote."""
        if any(map(self._had_work, refs)):
            return False
        local_moves = (move for ref in refs if ref.startswith(git.LOCAL) for move in self._moves[ref])
        return max(tip.time for tip in (*local_moves, *map(self._tips.__getitem__, refs))) >= self._recent

    def _had_work(self, ref: str) -> bool:
        commit = self._tips[ref].commit
        for move in self._moves[ref]:
            if _WORK.match(move.reason):
                return True
            if _FRESH_START.match(move.reason):
                break
        if commit in self._made_on:
            return self._made_on[commit] == git.branch_name(ref)
        was_seen_to_move = ref.startswith(git.REMOTE) and sum("fetch" in move.reason for move in self._moves[ref]) > 1
        return commit not in self._mainline or was_seen_to_move


def _reflogs(repository: Path, refs: list[str]) -> defaultdict[str, list[_Move]]:
    """Each ref's entries, newest first."""
    moves = defaultdict(list)
    form = ("--walk-reflogs", "--date=unix", "--format=%gD %H %gs", "--ignore-missing", "--stdin")
    listing = git.read(repository, "log", *form, stdin=git.lines(refs))
    for ref, time, commit, reason in re.findall(r"^([^ \n]+)@\{(\d+)\} (\w+) (.*)", listing, re.MULTILINE):
        moves[ref].append(_Move(commit, int(time), reason))
    return moves


def _branches_of_commits(head_moves: list[_Move]) -> dict[str, str]:
    """HEAD's reflog outlives a deleted branch, and tells which commits were made on it."""
    made_on, branch = {}, None
    for move in reversed(head_moves):
        if found := re.fullmatch(r"checkout: moving from \S+ to (\S+)", move.reason):
            branch = None if move.commit.startswith(found[1]) or re.search("[~^]|^HEAD$", found[1]) else found[1]
        elif branch and _WORK.match(move.reason):
            made_on[move.commit] = branch
    return made_on
