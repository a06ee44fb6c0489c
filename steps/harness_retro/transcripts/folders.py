"""Where the client keeps a project's transcripts and memory."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness_retro.core import paths
from harness_retro.core.project import Project

# The client cuts a longer slug here and adds a hash.
_SLUG_LIMIT = 200


@dataclass(frozen=True)
class TranscriptFile:
    """A file as it was when listed. Readers stop at `size`, so later growth waits for the next run."""

    folder: str
    name: str
    size: int
    mtime_ns: int
    # Catches a rewrite that kept the size and put the mtime back, and a change of permissions.
    ctime_ns: int

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)


@dataclass(frozen=True)
class Memory:
    found: bool
    index_bytes: int
    files: int
    bytes: int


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


def files_in(folder: Path) -> list[TranscriptFile]:
    files = []
    for path in _transcript_paths(folder):
        name = path.relative_to(folder).as_posix()
        try:
            status = path.stat()
        except OSError:
            # Listed all the same, so that the attempt to read it names it.
            files.append(TranscriptFile(str(folder), name, 0, 0, 0))
        else:
            # Opening a pipe would wait for ever.
            if stat.S_ISFIFO(status.st_mode):
                continue
            files.append(TranscriptFile(str(folder), name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sorted(files, key=lambda file: file.name)


def _transcript_paths(folder: Path) -> Iterator[Path]:
    closed: list[OSError] = []
    for parent, children, names in os.walk(folder, onerror=closed.append):
        depth = len(Path(parent).relative_to(folder).parts)
        if depth == 1:
            children[:] = [child for child in children if child == "subagents"]
            continue
        # A workflow's journal lies among its agents' files but is no transcript.
        wanted = (
            name for name in names + children if name.endswith(".jsonl") and (depth == 0 or name != "journal.jsonl")
        )
        yield from (Path(parent, name) for name in wanted)
    yield from (Path(error.filename) for error in closed)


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
    index = max((sizes[folder / "MEMORY.md"] for folder in folders), default=0)
    return Memory(any(map(os.path.isdir, folders)), index, len(sizes), sizes.total())


def _matching_folders(project: Project, claude_dirs: Sequence[Path], exact: bool) -> list[Path]:
    def matches(name: str, spelling: str) -> bool:
        wanted = slug(spelling)
        if paths.is_windows(spelling):
            name, wanted = name.lower(), wanted.lower()
        return name == wanted if exact and len(wanted) <= _SLUG_LIMIT else name.startswith(wanted[:_SLUG_LIMIT])

    return [
        folder
        for folder in project_folders(claude_dirs)
        if any(matches(folder.name, spelling) for spelling in project.spellings)
    ]
