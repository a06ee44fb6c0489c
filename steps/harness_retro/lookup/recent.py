"""The projects that have sessions, for someone who has named none. Unlike `projects`, it stores nothing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from harness_retro.transcripts.files import Head
from harness_retro.transcripts.folders import files_in, lies_in, project_folders
from harness_retro.transcripts.sessions import by_project, group
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.forgetting import not_forgotten
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.reading import Job, Recipe, read_job


class Recent(Struct, frozen=True):
    project: str
    sessions: int
    last_record: str


def recent_projects(store: Store, client_dirs: Sequence[Path]) -> list[Recent]:
    """The latest first."""
    files = [file for folder in project_folders(client_dirs) for file in files_in(folder)]
    intake = Intake(store, files, partial(lies_in, client_dirs))
    sessions = [it for it in group(not_forgotten(store, intake.heads)) if it.main and it.main[0].starts]
    found = [
        Recent(project, len(own), _last_record([head for session in own for head in session.main], intake))
        for project, own in by_project(sessions).items()
    ]
    return sorted(found, key=lambda it: (it.last_record, it.project), reverse=True)


def _last_record(heads: list[Head], intake: Intake) -> str:
    """Of the files that the store lacks, only the one begun last and the one written last are read to their end."""
    moments = [intake.end_of(head) or head.starts or "" for head in heads]
    latest = max(heads, key=lambda it: it.starts or ""), max(heads, key=lambda it: it.file.mtime_ns)
    for head in {head.file: head for head in latest}.values():
        with suppress(OSError):
            moments.append(read_job(Recipe(()), Job(head))[0].last_record)
    return max(moments)
