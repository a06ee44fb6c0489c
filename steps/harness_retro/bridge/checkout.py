"""What git knows of the drafts that are pushed. Outside a repository it knows nothing, which is no error."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from harness_retro.bridge.sightings import Place
from harness_retro.repos import git
from harness_retro.repos.copies import copies_of
from harness_retro.retros.document import Document, parse, parse_copy, read_any_draft


@dataclass(frozen=True)
class Checkout:
    harness: Path

    @cached_property
    def _branch(self) -> str:
        return git.current_ref(self.harness)

    @cached_property
    def _real_folder(self) -> Path:
        return self.harness.resolve()

    @cached_property
    def _ask_git(self) -> Callable[..., str | None]:
        """Remembers its answers, since every number of a draft leads to the same questions."""
        return cache(git.ask)

    def place_of(self, draft: Path) -> Place:
        return Place(self._real_folder, self._branch, draft.relative_to(self.harness))

    def has_lost(self, place: Place) -> bool:
        """Whether a draft that stood in this folder, on this branch, has been renamed or deleted since."""
        draft = self.harness / place.draft
        return place == self.place_of(draft) and not draft.exists()

    def were_written_apart(self, earlier: Path, later: Path) -> bool:
        """Whether the later draft was first committed on a branch that lacked the earlier one."""
        commits = self._commits(later)
        return bool(commits) and self._version(commits[-1], earlier) is None

    def versions_of(self, draft: Path) -> Iterator[Document]:
        """Those that were committed on the way to this checkout."""
        return filter(None, (self._version(commit, draft) for commit in self._commits(draft)))

    def namesakes_of(self, draft: Path) -> Iterator[Document]:
        """The drafts of this name on all branches and in the other worktrees."""
        copies = copies_of(draft.parent, self.harness, lambda name: name == draft.name)
        return (parse_copy(data) for copy in copies for data in copy.files.values())

    def standing_at(self, place: Place) -> Document | None:
        """The draft that is there now: on that branch, or else in that folder if it is another than this one."""
        there, draft = Checkout(place.harness), place.harness / place.draft
        if not os.path.isdir(place.harness):
            # A worktree that has been removed leaves its branch.
            there, draft = self, self.harness / place.draft
        elif there._branch == place.branch:
            return read_any_draft(draft) if os.path.isfile(draft) else None
        return there._version(place.branch, draft) if place.branch else None

    def _commits(self, draft: Path) -> list[str]:
        """Newest first."""
        return (self._ask_git(draft.parent, "log", "--format=%H", "--", f":(literal){draft.name}") or "").split()

    def _version(self, revision: str, draft: Path) -> Document | None:
        inside = draft.relative_to(self.harness).as_posix()
        text = self._ask_git(self.harness, "cat-file", "blob", f"{revision}:./{inside}")
        return None if text is None else parse(text)
