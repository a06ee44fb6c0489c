"""`archive --forget`: removes a project, and keeps `archive` from taking it in again."""

import hashlib
from collections.abc import Iterable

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
    sessions = [part for session in group(heads) if (part := part_in(project.holds, session))]
    without_cwd = [head for head in heads if not head.cwd and is_surely_of(project, head.file.folder)]
    store.remove(head.file for head in [*without_cwd, *(head for session in sessions for head in session.heads)])
    store.set_forgotten(store.forgotten() | set(map(_digest, project.spellings)))
    store.start_generation()
    return sessions


def unforget(store: Store, project: Project) -> bool:
    """Lets `archive` take the project in again. True if it had been forgotten."""
    forgotten, digests = store.forgotten(), set(map(_digest, project.spellings))
    if was_forgotten := bool(forgotten & digests):
        store.set_forgotten(forgotten - digests)
    return was_forgotten


def not_forgotten(store: Store, heads: Iterable[Head]) -> list[Head]:
    """The files of the sessions that began outside every forgotten project."""
    forgotten = store.forgotten()

    def is_outside(folder: str) -> bool:
        parts = paths.normal(folder).split("/") if forgotten else []
        above = ("/".join(parts[:length]) or "/" for length in range(1, len(parts) + 1))
        return forgotten.isdisjoint(_digest(name) for it in above for name in (it, it.removesuffix(WORKTREES_BESIDE)))

    return [head for session in group(heads) if (part := part_in(is_outside, session)) for head in part.heads]


def _digest(folder: str) -> bytes:
    """A forgotten project is recorded by this alone, so that not even its name stays in the store."""
    return hashlib.sha256(paths.normal(folder).encode(errors="replace")).digest()
