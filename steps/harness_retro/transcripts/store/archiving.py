"""`archive`: takes in every project, and says what the store holds."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.folders import files_in, lies_in, project_folders
from harness_retro.transcripts.sessions import SessionFiles, by_project, group, without_cwd_beside
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.forgetting import not_forgotten
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.moves import follow_links
from harness_retro.transcripts.store.patterns import recipe_for


class Archived(Struct, frozen=True):
    files: int
    read: list[Head]
    read_bytes: int
    # File -> the reason.
    unreadable: dict[TranscriptFile, str]
    # Transcripts of forgotten projects.
    left_out: int


class Holding(Struct, frozen=True):
    """What the store has of the sessions that began in one repository or its worktrees."""

    project: str
    sessions: int
    stored_only: int
    first_record: str
    last_record: str
    transcript_bytes: int


def archive(
    store: Store, client_dirs: Sequence[Path], patterns: Sequence[str], workers: int
) -> tuple[Archived, Intake]:
    follow_links(store, client_dirs)
    files = [file for folder in project_folders(client_dirs) for file in files_in(folder)]
    intake = Intake(store, files, partial(lies_in, client_dirs))
    wanted = not_forgotten(store, intake.heads)
    intake.remember_heads(without_cwd_beside(wanted, intake.heads))
    recipe = recipe_for(store, patterns, wanted, None)
    # Notes that a retro took with its harness's patterns are not taken again without them.
    jobs = intake.take_in(wanted, recipe, workers, keep_other_patterns=True)
    faults = {head.file: head.fault for head in intake.heads if head.fault}
    left_out = sum(len(session.heads) for session in group(intake.heads)) - len(wanted)
    read, size = [job.head for job in jobs], sum(job.size for job in jobs)
    return Archived(len(files), read, size, intake.unopened | faults, left_out), intake


def holdings(store: Store) -> list[Holding]:
    """Every project in the store, the latest first. It unpacks all the notes, so that any damage is found."""
    rows = store.rows(lambda _folder: True)
    ends = {path: row.bookmark.last_record for path, row in rows.items() if row.bookmark}
    for path in ends:
        store.notes(rows[path].head.file)
        store.log(rows[path].head.file)

    def holding(project: str, sessions: list[SessionFiles]) -> Holding:
        heads, mains = [head for it in sessions for head in it.heads], [it.main for it in sessions if it.main]
        return Holding(
            project,
            sessions=len(mains),
            stored_only=sum(not any(os.path.exists(head.file.path) for head in main) for main in mains),
            first_record=min(head.starts or "" for head in heads),
            last_record=max(ends[head.file.path] for head in heads),
            transcript_bytes=sum(head.file.size for head in heads),
        )

    found = [
        holding(project, sessions) for project, sessions in by_project(group(rows[it].head for it in ends)).items()
    ]
    return sorted(found, key=lambda it: (it.last_record, it.project), reverse=True)
