"""Follows one file of a branch, version by version, into the default branch.

A squash, a rebase and a stack of both differ only in which of the branch's versions they leave out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from harness_retro.repos.edits import Edit, Patches, Question, Version


class Trail:
    """A version has landed if the default branch had it, or took the patch that leads to it from the last landed one.

    The trail never goes back. So a commit that undoes what has landed is new work, which must land in its turn.
    """

    def __init__(self, path: str, versions: Sequence[Version], theirs: Sequence[Edit], current: str | None) -> None:
        """`versions` run from the fork to the tip. `theirs` are the edits since the fork, which led to `current`."""
        self._path, self._versions, self._theirs = path, versions, theirs
        self._places: defaultdict[str | None, list[int]] = defaultdict(list)
        for place, content in enumerate([*(edit.new.content for edit in theirs), current]):
            self._places[content].append(place)
        # The last version that has landed.
        self._reached = 0
        # Places in `theirs`: those that proved a landing, and the first that may still prove one.
        self._used: set[int] = set()
        self._first_free = 0
        # The next version is tried alone first, or a long rebase would cost a patch for every pair of its commits.
        self._looks_further = False
        self.is_lost = False

    @property
    def has_arrived(self) -> bool:
        return self._reached == len(self._versions) - 1

    @property
    def proofs(self) -> set[str]:
        """The commits by which versions landed."""
        return {self._theirs[place].new.commit for place in self._used if place < len(self._theirs)}

    def is_left_behind_by(self, commits: Collection[str]) -> bool:
        """Whether these commits changed the file, although no version of it was seen to land."""
        return not self._used and any(edit.new.commit in commits for edit in self._theirs)

    def question(self) -> Question:
        """The patches that could take the trail on, short of the next version that landed whole."""
        start = self._versions[self._reached]
        ahead = self._versions[self._reached + 1 : self._next_whole()]
        ours = [Edit(start, version) for version in (ahead if self._looks_further else ahead[:1])]
        return Question(self._path, ours, [self._theirs[place] for place in self._free_places()] if ours else [])

    def advance(self, question: Question, copies: Collection[tuple[Edit, Edit]]) -> None:
        copied = {ours for ours, _ in copies}
        for reached, ours in enumerate(question.ours, start=self._reached + 1):
            for place in self._free_places() if ours in copied else ():
                if (ours, self._theirs[place]) in copies:
                    self._reached, self._looks_further = reached, False
                    self._used.add(place)
                    return
        whole = self._next_whole()
        self._looks_further = self._reached + len(question.ours) + 1 < whole
        if not self._looks_further:
            self._go_to(whole)

    def _go_to(self, whole: int) -> None:
        if whole == len(self._versions):
            self.is_lost = True
            return
        if not self._is_unchanged(whole) and (place := self._place_of(whole)) is not None:
            self._used.add(place)
            self._first_free = place + 1
        self._reached = whole

    def _next_whole(self) -> int:
        later = range(self._reached + 1, len(self._versions))
        return next((it for it in later if self._is_unchanged(it) or self._place_of(it) is not None), later.stop)

    def _is_unchanged(self, number: int) -> bool:
        return self._versions[number].content == self._versions[self._reached].content

    def _place_of(self, number: int) -> int | None:
        """Where the default branch first had this version, after all that has landed so far."""
        newest = max(self._used, default=0)
        return next((place for place in self._places[self._versions[number].content] if place >= newest), None)

    def _free_places(self) -> list[int]:
        return [place for place in range(self._first_free, len(self._theirs)) if place not in self._used]


def follow(branches: Iterable[Sequence[Trail]], patches: Patches) -> None:
    """All trails take each step together, so that one git call answers for every branch that edits a file."""
    going = list(branches)
    while going := [trails for trails in going if not any(it.is_lost for it in trails) and not _arrived(trails)]:
        questions = {trail: trail.question() for trails in going for trail in trails if not trail.has_arrived}
        copies = patches.copies(questions.values())
        for trail, question in questions.items():
            trail.advance(question, copies.get(question.path, ()))


def have_landed(trails: Sequence[Trail]) -> bool:
    """A file that the branch changed and changed back needs no landing, unless the branch's own merge changed it.

    Then the change back came after that merge.
    """
    proofs = {commit for trail in trails for commit in trail.proofs}
    return _arrived(trails) and not any(trail.is_left_behind_by(proofs) for trail in trails)


def _arrived(trails: Sequence[Trail]) -> bool:
    return all(trail.has_arrived for trail in trails)
