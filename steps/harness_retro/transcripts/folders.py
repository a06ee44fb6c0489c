"""Lists the transcript files in the client's folders, without opening any."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from harness_retro.core.project import Project
from harness_retro.core.system import changed_at
from harness_retro.transcripts.files import TranscriptFile
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.sources import Memory


def project_folders(client_dirs: Iterable[Path]) -> list[Path]:
    """The transcript folders of every project."""
    roots = [root for root in map(reader().root, client_dirs) if root.is_dir()]
    return [folder for root in roots for folder in sorted(root.iterdir()) if folder.is_dir()]


def list_transcripts(project: Project, client_dirs: Sequence[Path]) -> list[TranscriptFile]:
    """The files that may be the project's. Only their heads tell whose they are."""
    folders = [folder for folder in project_folders(client_dirs) if reader().may_hold(project, folder.name)]
    return [file for folder in folders for file in files_in(folder)]


def may_hold(project: Project, client_dirs: Sequence[Path], folder: str) -> bool:
    """Whether `list_transcripts` would look in the folder, if it is still there."""
    return lies_in(client_dirs, folder) and reader().may_hold(project, os.path.basename(folder))


def is_surely_of(project: Project, folder: str) -> bool:
    return reader().is_surely_of(project, os.path.basename(folder))


def lies_in(client_dirs: Sequence[Path], folder: str) -> bool:
    return Path(folder).parent in map(reader().root, client_dirs)


def files_in(folder: Path) -> list[TranscriptFile]:
    top, files = str(folder), []
    for name in sorted(reader().transcript_names(top)):
        try:
            status = os.stat(f"{top}/{name}")
        except OSError:
            # Listed all the same, so that the run names it as unreadable.
            files.append(TranscriptFile(top, name, 0, 0, 0))
        else:
            # Opening a pipe would wait for ever.
            if not stat.S_ISFIFO(status.st_mode):
                files.append(TranscriptFile(top, name, status.st_size, status.st_mtime_ns, changed_at(status)))
    return files


def measure_memory(project: Project, client_dirs: Sequence[Path]) -> Memory:
    return reader().measure_memory(project, project_folders(client_dirs))


def first_session_folder(folder: Path) -> str | None:
    """Where one of the folder's sessions began."""
    for name in reader().transcript_names(top := str(folder)):
        if reader().session_of(name, None)[1] or not os.path.isfile(path := f"{top}/{name}"):
            continue
        with suppress(OSError):
            if cwd := reader().read_head(TranscriptFile(top, name, os.path.getsize(path), 0, 0)).cwd:
                return cwd
    return None
