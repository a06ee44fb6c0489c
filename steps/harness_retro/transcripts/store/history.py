"""One project's history, from its transcripts and from the store."""

import difflib
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from harness_retro.core.console import warn
from harness_retro.core.errors import NoSessionsError
from harness_retro.core.period import Period
from harness_retro.core.project import Project, matching_folder
from harness_retro.core.text import counted, one_line
from harness_retro.transcripts import folders
from harness_retro.transcripts.files import TranscriptFile
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.sessions import Placement, place, without_cwd_beside
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.forgetting import not_forgotten, unforget
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.moves import follow_links
from harness_retro.transcripts.store.patterns import recipe_for
from harness_retro.transcripts.store.reading import Recipe

_NEAREST_PROJECTS = 3


class History:
    def __init__(
        self, store: Store, project: Project, client_dirs: Sequence[Path], files: Sequence[TranscriptFile]
    ) -> None:
        self._store, self._project = store, project
        follow_links(store, client_dirs)
        self.intake = Intake(store, files, partial(folders.may_hold, project, client_dirs))
        self._heads = self.intake.heads
        self.placement = place(self._heads, self.intake.unopened, project)

    def take_in(self, patterns: Sequence[str], workers: int, is_a_retro: bool = True) -> Recipe:
        """Anything but a retro leaves a forgotten project out, and notes that have other patterns as they are."""
        ours, faults = self.placement.heads, len(self.intake.unopened)
        if is_a_retro and unforget(self._store, self._project, self.placement.sessions):
            warn(
                f"{self._project.path}, or a part of it, was forgotten; "
                "its transcripts on disk are taken into the event store again."
            )
        _warn_of_unused(self._project.also, {head.cwd for head in ours if head.cwd})
        known = not_forgotten(self._store, self._heads)
        if not is_a_retro:
            allowed = {head.file for head in known}
            if left_out := sum(head.file not in allowed for head in ours):
                warn(f"left out {counted(left_out, 'transcript')} of forgotten folders.")
            ours = [head for head in ours if head.file in allowed]
        recipe = recipe_for(self._store, patterns, ours, self._project)
        others = {head.file for head in known + without_cwd_beside(known, self._heads)} - {head.file for head in ours}
        self.intake.remember_heads(head for head in self._heads if head.file in others)
        self.intake.take_in(ours, recipe, workers, keep_other_patterns=not is_a_retro)
        if len(self.intake.unopened) > faults:
            self.placement = place(self._heads, self.intake.unopened, self._project)
        return recipe


def _warn_of_unused(globs: tuple[str, ...], began_in: set[str]) -> None:
    """A folder stands in `also` twice if a link leads to it, and one spelling is enough."""
    used = {os.path.realpath(it) for it in globs if any(matching_folder((it,), folder) for folder in began_in)}
    if unused := [it for it in globs if os.path.realpath(it) not in used]:
        warn(f"no session began in {' or '.join(unused)}, which `also` names.")


def no_sessions(
    project: Project, period: Period | None, client_dirs: Sequence[Path], placement: Placement
) -> NoSessionsError:
    """The error for an empty slice, with the likeliest way out."""
    roots, slug = list(map(reader().root, client_dirs)), reader().folder_name(project.path)
    searched = ", ".join(map(str, roots))
    lines = [f"No sessions of {project.path} (slug {slug}) {period or 'in any period'} in {searched}."]
    lines += [f"Could not read {path}: {reason}." for path, reason in placement.unreadable.items()]
    starts = sorted(head.starts[:10] for session in placement.sessions for head in session.main if head.starts)
    if starts:
        lines.append(f"Its sessions began between {starts[0]} and {starts[-1]}; choose a period that has some.")
    if nearest := _nearest_projects(project, client_dirs):
        lines += ["The nearest projects that have sessions:", *(f"  {one_line(path)}" for path in nearest)]
    elif not (starts or placement.unreadable):
        lines.append(f"No project has sessions there; point claude_dir at the folder that holds {roots[0].name}/.")
    return NoSessionsError("\n".join(lines))


def _nearest_projects(project: Project, client_dirs: Sequence[Path]) -> list[str]:
    wanted = reader().folder_name(project.path).lower()
    last_word = wanted.rpartition("-")[2]

    def nearness(folder: Path) -> float:
        name = folder.name.lower()
        return difflib.SequenceMatcher(None, wanted, name).ratio() + name.endswith(f"-{last_word}") / 2

    found: list[str] = []
    for folder in sorted(folders.project_folders(client_dirs), key=nearness, reverse=True):
        cwd = folders.first_session_folder(folder)
        if cwd and not project.holds(cwd) and not any(Project(other).holds(cwd) for other in found):
            found.append(cwd)
        if len(found) == _NEAREST_PROJECTS:
            break
    return found
