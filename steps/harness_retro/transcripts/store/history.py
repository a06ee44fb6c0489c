"""One project's history, from its transcripts and from the store."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from harness_retro.core.console import warn
from harness_retro.core.project import Project
from harness_retro.transcripts.folders import TranscriptFile, may_hold
from harness_retro.transcripts.sessions import nameless_beside, place
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.forgetting import not_forgotten, recall
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.reading import Recipe


class History:
    def __init__(
        self, store: Store, project: Project, claude_dirs: Sequence[Path], files: Sequence[TranscriptFile]
    ) -> None:
        self._store, self._project = store, project
        self.intake = Intake(store, files, partial(may_hold, project, claude_dirs))
        self._heads = self.intake.heads
        self.placement = place(self._heads, self.intake.unopened, project)

    def take_in(self, recipe: Recipe, workers: int) -> None:
        ours, faults = self.placement.heads, len(self.intake.unopened)
        if ours and recall(self._store, self._project):
            warn(f"{self._project.path} was forgotten; its transcripts on disk are taken into the event store again.")
        known = not_forgotten(self._store, self._heads)
        others = {head.file for head in known + nameless_beside(known, self._heads)} - {head.file for head in ours}
        self.intake.remember_heads(head for head in self._heads if head.file in others)
        self.intake.take_in(ours, recipe, workers, keep_other_recipes=False)
        if len(self.intake.unopened) > faults:
            self.placement = place(self._heads, self.intake.unopened, self._project)
