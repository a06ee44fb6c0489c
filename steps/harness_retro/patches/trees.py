"""The working trees that a patch may change, and in which of them an edit's file lies."""

import os
from pathlib import Path

from msgspec import Struct

from harness_retro.core.system import path_from
from harness_retro.patches import edits
from harness_retro.repos.identity import repository_at

# What a patch adds of its own goes into the harness, wherever the instructions are.
_ALWAYS_IN_THE_HARNESS = (edits.AddCheck, edits.RegisterGuard, edits.AddPermission, edits.SetVariable, edits.AddCommand)


class Trees(Struct, frozen=True):
    harness: Path
    # Only if it is on this machine, and is neither the harness nor another checkout of the harness's repository.
    project: Path | None

    @classmethod
    def of(cls, harness: Path, project: str) -> "Trees":
        if not (os.path.isabs(project) and os.path.isdir(project)) or harness.samefile(project):
            return cls(harness.resolve(), None)
        ours, theirs = repository_at(str(harness.resolve())), repository_at(os.path.realpath(project))
        is_a_twin = ours and theirs and ours.is_another_checkout_of(theirs)
        return cls(harness.resolve(), None if is_a_twin else Path(project).resolve())

    def place_of(self, edit: edits.Edit) -> tuple[Path, str]:
        """The file with its links followed, and its path from the harness."""
        path = (
            self.harness / edit.file if isinstance(edit, _ALWAYS_IN_THE_HARNESS) else self._named(edit.file)
        ).resolve()
        tops = [top for top in (self.harness, self.project) if top and path.is_relative_to(top)]
        if edit.file.startswith("~") or not tops or ".git" in path.relative_to(tops[0]).parts:
            raise edits.PlaceChangedError("lies outside the working tree")
        return path, path_from(self.harness, path)

    def _named(self, file: str) -> Path:
        """As a place names it: the project's file if there is one, and then the harness's has its folder in front."""
        # A project inside the harness has its files named from the harness too.
        if self.project is None or self.project.is_relative_to(self.harness):
            return self.harness / file
        in_the_harness = self.harness / file.removeprefix(f"{self.harness.name}/")
        return in_the_harness if in_the_harness.exists() and not (self.project / file).exists() else self.project / file
