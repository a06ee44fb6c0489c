"""`archive --forget`: removes a project, and keeps `archive` from taking it in again.

The store marks a folder as `forgotten`, or as `remembered` if it lies in a forgotten one but has had a retro since.
The nearest mark at or above a session's folder holds.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache

from harness_retro.core import paths
from harness_retro.core.project import WORKTREES_BESIDE, Project
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.folders import is_surely_of
from harness_retro.transcripts.sessions import SessionFiles, group, part_in
from harness_retro.transcripts.store.database import Store


def forget(store: Store, project: Project) -> list[SessionFiles]:
    """Removes the project's sessions, in whichever client folder they were found, and returns them."""
    rows = store.rows(lambda _folder: True)
    heads = [row.head for row in rows.values()]
    # A session that was resumed elsewhere may have a second file, which is another project's.
    others = {it.file.path for it in heads if not it.is_subagent and it.cwd and not project.holds(it.cwd)}
    sessions = [part for session in group(heads) if (part := part_in(project.holds, session))]
    without_cwd = [head for head in heads if not head.cwd and is_surely_of(project, head.file.folder)]
    files = (head.file for head in [*without_cwd, *(head for session in sessions for head in session.heads)])
    store.remove(file for file in files if file.path not in others)
    store.set_marks("forgotten", store.marks("forgotten") | set(map(_digest, project.spellings)))
    store.set_marks("remembered", {it for it in store.marks("remembered") if not project.holds(os.fsdecode(it))})
    store.start_generation()
    return sessions


def unforget(store: Store, project: Project, sessions: Iterable[SessionFiles]) -> bool:
    """Lets `archive` take in the folders of these sessions of the project again. True if any had been forgotten."""
    marks = _Marks(store)
    folders = {head.cwd for it in sessions for head in it.main or it.subagents if head.cwd} if marks.forgotten else ()
    if not (forgotten := [folder for folder in folders if project.holds(folder) and not marks.allow(folder)]):
        return False
    for folder in forgotten:
        inside = [above for above in _at_and_above(folder) if project.holds(above)]
        marks.forgotten.difference_update(map(_digest, inside))
        if not marks.allow(folder):
            marks.remembered.add(os.fsencode(inside[-1]))
    store.set_marks("forgotten", marks.forgotten)
    store.set_marks("remembered", marks.remembered)
    return True


def not_forgotten(store: Store, heads: Iterable[Head]) -> list[Head]:
    """The files of the sessions that began outside every forgotten project."""
    allow = cache(_Marks(store).allow)
    return [head for session in group(heads) if (part := part_in(allow, session)) for head in part.heads]


class _Marks:
    def __init__(self, store: Store) -> None:
        self.forgotten, self.remembered = store.marks("forgotten"), store.marks("remembered")

    def allow(self, folder: str) -> bool:
        for above in _at_and_above(folder) if self.forgotten else ():
            if os.fsencode(above) in self.remembered:
                return True
            if _digest(above) in self.forgotten:
                return False
        return True


def _at_and_above(folder: str) -> Iterator[str]:
    """The nearest first. A project stands above the worktrees beside it."""
    parts = paths.normal(folder).split("/")
    for length in range(len(parts), 0, -1):
        yield (above := "/".join(parts[:length]) or "/")
        if above.endswith(WORKTREES_BESIDE):
            yield above.removesuffix(WORKTREES_BESIDE)


def _digest(folder: str) -> bytes:
    """A forgotten project is recorded by this alone, so that not even its name stays in the store."""
    return hashlib.sha256(paths.normal(folder).encode(errors="replace")).digest()
