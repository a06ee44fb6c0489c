"""Where the client keeps a project's transcripts and memory."""

import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness_retro.core import paths
from harness_retro.core.files import read_json, write_bytes
from harness_retro.core.project import Project
from harness_retro.transcripts.sources import Memory

# The client cuts a longer slug here and adds a hash.
_SLUG_LIMIT = 200


class TranscriptFile(NamedTuple):
    """A file as it was when listed. Readers stop at `size`, so later growth waits for the next run."""

    folder: str
    name: str
    size: int
    mtime_ns: int
    # Catches a rewrite that kept the size and put the mtime back, and a change of permissions.
    ctime_ns: int

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"


def slug(folder: str) -> str:
    """A dash for each UTF-16 unit that is not an ASCII letter or digit."""
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", folder)


def is_surely_of(project: Project, folder: str) -> bool:
    """Whether the name is that of the project's own folder or a worktree's. `-p-repo-tools` may be anyone's."""
    name = os.path.basename(folder).lower()
    slugs = [slug(spelling).lower() for spelling in project.spellings]
    return any(name == own or name.startswith((f"{own}--", f"{own}-wt-")) for own in slugs)


def project_folders(claude_dirs: Iterable[Path]) -> list[Path]:
    """The transcript folders of every project."""
    roots = [root for claude_dir in claude_dirs if (root := claude_dir / "projects").is_dir()]
    return [folder for root in roots for folder in sorted(root.iterdir()) if folder.is_dir()]


def list_transcripts(project: Project, claude_dirs: Sequence[Path]) -> list[TranscriptFile]:
    """The files in folders that start with the project's slug. Only their records tell whose they are."""
    folders = _matching_folders(project, claude_dirs, exact=False)
    return [file for folder in folders for file in files_in(folder)]


def write_listing(path: Path, files: Sequence[TranscriptFile]) -> None:
    write_bytes(path, json.dumps(files).encode(), is_durable=False)


def read_listing(path: Path) -> list[TranscriptFile]:
    return [TranscriptFile(*file) for file in read_json(path)]


def may_hold(project: Project, claude_dirs: Sequence[Path], folder: str) -> bool:
    """Whether `list_transcripts` would look in the folder, if it is still there."""
    return lies_in(claude_dirs, folder) and _matches(project, os.path.basename(folder), exact=False)


def lies_in(claude_dirs: Sequence[Path], folder: str) -> bool:
    return Path(folder).parent.parent in claude_dirs


def files_in(folder: Path) -> list[TranscriptFile]:
    top, files = str(folder), []
    for name in sorted(_transcript_names(top, "")):
        try:
            status = os.stat(f"{top}/{name}")
        except OSError:
            # Listed all the same, so that the attempt to read it names it.
            files.append(TranscriptFile(top, name, 0, 0, 0))
        else:
            # Opening a pipe would wait for ever.
            if not stat.S_ISFIFO(status.st_mode):
                files.append(TranscriptFile(top, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return files


def _transcript_names(top: str, inside: str) -> Iterator[str]:
    """Those at the top, and those at any depth under `<session>/subagents/`."""
    depth = inside.count("/")
    try:
        with os.scandir(f"{top}/{inside}") as listing:
            entries = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing]
    except OSError:
        yield inside.removesuffix("/")
        return
    for name, is_folder in entries:
        # A workflow's journal lies among its agents' files but is no transcript.
        if name.endswith(".jsonl") and (depth == 0 or (depth > 1 and name != "journal.jsonl")):
            yield inside + name
        elif is_folder and (depth != 1 or name == "subagents"):
            yield from _transcript_names(top, f"{inside}{name}/")


def measure_memory(project: Project, claude_dirs: Sequence[Path]) -> Memory:
    folders = [folder / "memory" for folder in _matching_folders(project, claude_dirs, exact=True)]
    sizes: Counter[Path] = Counter()
    for path in (path for folder in folders for path in folder.rglob("*")):
        try:
            status = path.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            sizes[path] = status.st_size
    index = max((folder / "MEMORY.md" for folder in folders), key=sizes.__getitem__, default=Path())
    lines = len(index.read_bytes().splitlines()) if sizes[index] and os.access(index, os.R_OK) else 0
    return Memory(any(map(os.path.isdir, folders)), sizes[index], len(sizes), sizes.total(), lines)


def _matching_folders(project: Project, claude_dirs: Sequence[Path], exact: bool) -> list[Path]:
    return [folder for folder in project_folders(claude_dirs) if _matches(project, folder.name, exact)]


def _matches(project: Project, name: str, exact: bool) -> bool:
    def matches(name: str, spelling: str) -> bool:
        wanted = slug(spelling)
        if paths.is_windows(spelling):
            name, wanted = name.lower(), wanted.lower()
        return name == wanted if exact and len(wanted) <= _SLUG_LIMIT else name.startswith(wanted[:_SLUG_LIMIT])

    return any(matches(name, spelling) for spelling in project.spellings)
