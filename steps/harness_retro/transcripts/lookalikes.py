"""Finds folders with sessions that look like the project's repository, but that its retro leaves out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from harness_retro.core import paths
from harness_retro.core.console import warn
from harness_retro.core.project import Project
from harness_retro.core.text import counted, shell_word
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos.identity import Repository, repository_at
from harness_retro.transcripts.folders import files_in, first_session_folder, lies_in, project_folders
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.sources import Lookalike
from harness_retro.transcripts.store.database import Store

# What people add to a repository's name for a second clone, or for a folder of its worktrees.
_SUFFIX = r"(?:[-_. ]?(?:v?\d{1,2}|copy|clone|worktrees?|wt)|[-_.](?:main|master))?"
# Many unrelated repositories have a folder of such a name.
_COMMON_NAMES = {"api", "app", "backend", "client", "code", "docs", "frontend", "main", "server", "src", "test", "web"}


def find_lookalikes(
    project: Project, client_dirs: Sequence[Path], store: Store, secret_patterns: Sequence[str]
) -> list[Lookalike]:
    """The one with the most sessions first."""
    own, counts = repository_at(project.path), Counter[str]()
    for began_in, transcripts in _transcript_folders(client_dirs, store):
        if not project.holds(began_in) and (root := _root_if_alike(began_in, project, own)):
            counts[Redactor(secret_patterns)(root)] += len(_sessions_in(transcripts, store))
    return [Lookalike(*it) for it in sorted(counts.items(), key=lambda it: (-it[1], it[0])) if it[1]]


def warn_of(lookalikes: Sequence[Lookalike]) -> None:
    if lookalikes:
        sessions = counted(sum(it.sessions for it in lookalikes), "session")
        flags = " ".join(f"--also {shell_word(it.folder)}" for it in lookalikes)
        warn(f"left out {sessions} in other folders that look like this repository; to count them, add {flags}")


def _transcript_folders(client_dirs: Sequence[Path], store: Store) -> Iterator[tuple[str, str]]:
    """Each with a folder in which its sessions began. A transcript is opened only where the store does not know."""
    known = {folder: store.first_cwd_in(folder) for folder in store.folders() if lies_in(client_dirs, folder)}
    for folder in {*known, *map(str, project_folders(client_dirs))}:
        if began_in := known.get(folder) or (Path(folder).is_dir() and first_session_folder(Path(folder))):
            yield began_in, folder


def _sessions_in(folder: str, store: Store) -> set[str]:
    heads = {path: row.head for path, row in store.rows(folder.__eq__).items()}
    for file in files_in(Path(folder)) if Path(folder).is_dir() else ():
        if file.path not in heads and not reader().session_of(file.name, None)[1]:
            with suppress(OSError):
                heads[file.path] = reader().read_head(file)
    return {head.session for head in heads.values() if head.cwd and not head.is_subagent}


def _root_if_alike(folder: str, project: Project, own: Repository | None) -> str | None:
    """Git decides where it can, and otherwise the name does."""
    if own and (other := repository_at(folder)):
        if other.top == own.top:
            return None
        if other.is_same_as(own):
            # In a monorepo the project is the same subfolder of each clone.
            root = str(Path(other.top, Path(project.path).relative_to(own.top)))
            return None if paths.relative(folder, root) is None else root
        if own.remotes and other.remotes:
            return None
    name = paths.file_name(project.path)
    if len(name) < 3 or name.lower() in _COMMON_NAMES:
        return None
    for found in re.finditer(rf"[\\/]{re.escape(name)}{_SUFFIX}(?=[\\/]|$)", folder, re.IGNORECASE):
        # A folder above the project may have its name, as an organisation's often does.
        if paths.relative(project.path, folder[: found.end()]) is None:
            return folder[: found.end()]
    return None
