"""Finds the folders in which Claude Code keeps a project's memory, and measures them."""

import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath

import msgspec

from harness_retro.core import limits, paths
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.core.project import Project
from harness_retro.repos.layout import main_checkout, owner_by_place
from harness_retro.transcripts.claude.folders import is_named_after, is_slug
from harness_retro.transcripts.files import TranscriptFile
from harness_retro.transcripts.sources import Memory

_INDEX = "MEMORY.md"
# Memory is measured on every run, so only this many of the newest sessions are searched for a note being saved.
_SESSIONS_SEARCHED = 50
_WRITERS = ("Write", "Edit", "MultiEdit")
_NOTE = re.compile(r"[\\/]projects[\\/]([^\\/]+)[\\/]memory[\\/]")


class _ClientSettings(msgspec.Struct, rename="camel"):
    auto_memory_directory: str = ""


def measure_memory(project: Project, folders: Sequence[Path]) -> Memory:
    by_client_dir = defaultdict(list)
    for folder in folders:
        by_client_dir[folder.parent.parent].append(folder)
    places = (place for client_dir, its in by_client_dir.items() for place in _memory_folders(project, client_dir, its))
    found = {Path(os.path.realpath(place)) for place in places}
    sizes: Counter[Path] = Counter()
    for path in (path for folder in found for path in folder.rglob("*")):
        try:
            status = path.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            sizes[path] = status.st_size
    index = max((folder / _INDEX for folder in sorted(found)), key=sizes.__getitem__, default=Path())
    lines = len(index.read_bytes().splitlines()) if sizes[index] and os.access(index, os.R_OK) else 0
    return Memory(bool(found), sizes[index], len(sizes), sizes.total(), lines)


def _memory_folders(project: Project, client_dir: Path, folders: list[Path]) -> list[Path]:
    is_here = os.path.isabs(project.path) and os.path.isdir(project.path)
    repository = _repository_of(project) if is_here else project
    home = os.path.expanduser("~") if is_here else paths.home_of(project.path) or os.path.expanduser("~")
    if moved := _moved_by_a_setting(project, repository, client_dir, home):
        # A cloned repository's settings may name any folder, and only one with an index is worth walking.
        return [moved] if os.path.isfile(moved / _INDEX) else []
    by_path = _keyed_by(repository, folders) or _keyed_by(project, folders)
    if not by_path and not is_here:
        by_path = _of_a_parent(project, folders)
    return by_path + _named_by_hand(project, folders)


def _repository_of(project: Project) -> Project:
    """The client keys memory by the main checkout, so that subfolders and worktrees share it."""
    folder = Path(project.path)
    top = next((it for it in (folder, *folder.parents) if os.path.exists(it / ".git")), folder)
    above_aliases = (str(it) for alias in project.aliases for it in (Path(alias), *Path(alias).parents))
    main = main_checkout(str(top))
    return Project(main, tuple(it for it in above_aliases if os.path.realpath(it) == main))


def _moved_by_a_setting(project: Project, repository: Project, client_dir: Path, home: str) -> Path | None:
    """The `autoMemoryDirectory` of the settings file that has the last word."""
    strongest_first = (
        Path(repository.path, ".claude", "settings.local.json"),
        Path(project.path, ".claude", "settings.local.json"),
        Path(project.path, ".claude", "settings.json"),
        client_dir / "settings.json",
    )
    for written in map(_memory_setting, strongest_first):
        if written.startswith("~/"):
            return Path(home, written[2:])
        if os.path.isabs(written) or paths.is_windows(written):
            return Path(written)
    return None


def _memory_setting(file: Path) -> str:
    """Empty for a file that is broken, which the client skips as well."""
    try:
        text = read_text(file, limits.SMALL_FILE) if os.path.isfile(file) else "{}"
        return msgspec.json.decode(text, type=_ClientSettings).auto_memory_directory
    except (OSError, BadInputError, msgspec.DecodeError, RecursionError):
        return ""


def _keyed_by(project: Project, folders: list[Path]) -> list[Path]:
    return [it / "memory" for it in folders if is_named_after(project, it.name) and os.path.isdir(it / "memory")]


def _of_a_parent(project: Project, folders: list[Path]) -> list[Path]:
    """Where git cannot be asked, a parent is the repository only if the project's sessions saved notes in its name."""
    above = {it.parent.name: it for parent in _parents(project.path) for it in _keyed_by(Project(parent), folders)}
    sessions = _newest_first([it for it in folders if is_named_after(project, it.name)]) if above else []
    written = (name for file in sessions[:_SESSIONS_SEARCHED] for name in _memories_written(file))
    return next(([above[name]] for name in written if name in above), [])


def _parents(path: str) -> Iterator[str]:
    """Those short of the home folder, in which sessions of any project may leave a note."""
    for parent in map(str, (PureWindowsPath if paths.is_windows(path) else PurePosixPath)(path).parents):
        place = owner_by_place(parent) or parent
        if place == paths.home_of(path):
            return
        yield place


def _memories_written(file: TranscriptFile) -> list[str]:
    """The names of the folders whose memory the session wrote to. A mention or a read proves nothing."""
    from harness_retro.transcripts.claude.lines import read_lines
    from harness_retro.transcripts.claude.records import Record

    try:
        with open(file.path, "rb") as stream:
            messages = (it.message for _, it in read_lines(stream, file.size) if isinstance(it, Record) and it.message)
            blocks = (block for it in messages if isinstance(it.content, list) for block in it.content)
            written = (str(it.input.get("file_path")) for it in blocks if it.name in _WRITERS and it.input)
            return [name for path in written for name in _NOTE.findall(path)]
    except OSError:
        return []


def _named_by_hand(project: Project, folders: list[Path]) -> list[Path]:
    """Such a folder holds the sessions and the memory of whatever was started under its name."""
    named = (folder for folder in folders if not is_slug(folder.name) and os.path.isdir(folder / "memory"))
    return [folder / "memory" for folder in named if any(_began_in(project, it) for it in _newest_first([folder]))]


def _began_in(project: Project, file: TranscriptFile) -> bool:
    from harness_retro.transcripts.claude.head import read_head

    try:
        return (cwd := read_head(file).cwd) is not None and project.holds(cwd)
    except OSError:
        return False


def _newest_first(folders: list[Path]) -> list[TranscriptFile]:
    files = []
    for path in (path for folder in folders for path in folder.glob("*.jsonl")):
        try:
            status = path.stat()
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            files.append(TranscriptFile(str(path.parent), path.name, status.st_size, status.st_mtime_ns, 0))
    return sorted(files, key=lambda file: -file.mtime_ns)
