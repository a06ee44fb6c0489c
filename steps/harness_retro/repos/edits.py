"""What commits did to single files, and whether two of them did the same."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from harness_retro.repos import git

_RAW = re.compile(r"([0-9a-f]{40,64})\0|:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)\0")
_DIFF = ("diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
# Line numbers and blob ids, which differ when a patch is applied to another version. A binary patch has only its ids.
_PLACES = re.compile(r"^(?:@@ .*|index .*(?!.|\nBinary))", re.MULTILINE)
_Summary = TypeVar("_Summary")


class Version(NamedTuple):
    """A file as one commit has it."""

    commit: str
    # Its mode and blob; None if the commit has no such file.
    content: str | None


class Edit(NamedTuple):
    old: Version
    new: Version


class Question(NamedTuple):
    """Which of our edits of this file are among theirs?"""

    path: str
    ours: Sequence[Edit]
    theirs: Sequence[Edit]


def read_edits(repository: Path, bases: Mapping[str, str]) -> dict[str, dict[str, Edit]]:
    """Each commit's edits by path, against the commit that `bases` gives for it. One that changes nothing is absent."""
    edits: dict[str, dict[str, Edit]] = {}
    pairs = git.lines(f"{commit} {base}" for commit, base in bases.items())
    listing, commit = git.read(repository, *_DIFF, "--raw", "-z", stdin=pairs) if bases else "", ""
    for heading, old_mode, mode, old_blob, blob, status, path in _RAW.findall(listing):
        if heading:
            commit, edits[heading] = heading, {}
        else:
            old = Version(bases[commit], None if status == "A" else f"{old_mode} {old_blob}")
            edits[commit][path] = Edit(old, Version(commit, None if status == "D" else f"{mode} {blob}"))
    return edits


def read_contents(repository: Path, commit: str) -> dict[str, str]:
    """Every file of the commit, in the form of `Version.content`."""
    listing = git.read(repository, "ls-tree", "-r", "-z", "--full-tree", commit)
    return {path: f"{mode} {blob}" for mode, blob, path in re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", listing)}


class Patches:
    """Finds the edits that make the same change to different versions of a file."""

    def __init__(self, repository: Path) -> None:
        self._repository = repository
        self._sizes: dict[str | None, int | None] = {None: None}
        self._digests: defaultdict[str, dict[Edit, bytes]] = defaultdict(dict)

    def copies(self, questions: Collection[Question]) -> dict[str, set[tuple[Edit, Edit]]]:
        """By path, each pair of our edit and its copy among theirs."""
        questions = [question for question in questions if question.ours and question.theirs]
        self._read_sizes(edit for question in questions for edit in (*question.ours, *question.theirs))
        likely: defaultdict[str, set[tuple[Edit, Edit]]] = defaultdict(set)
        for question in questions:
            likely[question.path].update(self._of_equal_growth(question))
        return {path: self._same_place(path, self._same_patch(path, pairs)) for path, pairs in likely.items()}

    def _of_equal_growth(self, question: Question) -> list[tuple[Edit, Edit]]:
        """Patches are costly and sizes are not, and a copy adds as many bytes as its original."""
        by_growth = defaultdict(list)
        for ours in question.ours:
            if (growth := self._growth(ours)) is not None:
                by_growth[growth].append(ours)
        growths = ((theirs, self._growth(theirs)) for theirs in question.theirs)
        return [(ours, theirs) for theirs, growth in growths if growth is not None for ours in by_growth[growth]]

    def _same_patch(self, path: str, pairs: set[tuple[Edit, Edit]]) -> set[tuple[Edit, Edit]]:
        """Unlike `git patch-id`, this counts white space and only one line of context."""
        digests = self._digests[path]
        digests |= self._summaries(path, {edit for pair in pairs for edit in pair} - digests.keys(), _digest)
        return {(ours, theirs) for ours, theirs in pairs if ours in digests and digests[ours] == digests.get(theirs)}

    def _same_place(self, path: str, pairs: set[tuple[Edit, Edit]]) -> set[tuple[Edit, Edit]]:
        """In a file that repeats itself, one patch fits in several places.

        Made in the same place, it leaves the two sides no further apart than they were.
        """
        gaps = {(ours, theirs): (Edit(ours.old, theirs.old), Edit(ours.new, theirs.new)) for ours, theirs in pairs}
        lines = self._summaries(path, {gap for both in gaps.values() for gap in both}, _changed_lines)
        return {pair for pair, (before, after) in gaps.items() if after in lines and lines[after] <= lines[before]}

    def _growth(self, edit: Edit) -> int | None:
        old, new = self._sizes[edit.old.content], self._sizes[edit.new.content]
        return None if old is None or new is None else new - old

    def _read_sizes(self, edits: Iterable[Edit]) -> None:
        contents = {version.content for edit in edits for version in edit} - self._sizes.keys()
        blobs = {content: content.split()[1] for content in contents if content}
        listing = self._read("cat-file", "--batch-check", lines=blobs.values())
        sizes = {blob: int(size) for blob, size in re.findall(r"^(\w+) blob (\d+)$", listing, re.MULTILINE)}
        self._sizes |= {content: sizes.get(blob) for content, blob in blobs.items()}

    def _summaries(self, path: str, edits: set[Edit], summarise: Callable[[str], _Summary]) -> dict[Edit, _Summary]:
        """Of every edit's patch, or of none."""
        pairs = {edit: f"{edit.new.commit} {edit.old.commit}" for edit in edits}
        options = ("--always", "--patch", "--minimal", "-U1", "--full-index")
        listing = self._read("--literal-pathspecs", *_DIFF, *options, "--", path, lines=pairs.values())
        _, *patches = re.split(r"^[0-9a-f]{40,64}\n", f"{listing}\n", flags=re.MULTILINE)
        return dict(zip(pairs, map(summarise, patches), strict=True)) if patches else {}

    def _read(self, *arguments: str, lines: Collection[str]) -> str:
        try:
            return git.read(self._repository, *arguments, stdin=git.lines(lines)) if lines else ""
        except git.GitError:
            # A partial clone lacks most old blobs. Without them no copy is proved, and the branch stays.
            return ""


def _digest(patch: str) -> bytes:
    return hashlib.sha256(_PLACES.sub("", patch).encode(errors="surrogateescape")).digest()


def _changed_lines(patch: str) -> int:
    hunks = patch.partition("\n@@")[2]
    return hunks.count("\n+") + hunks.count("\n-")
