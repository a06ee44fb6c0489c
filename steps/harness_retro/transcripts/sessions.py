"""Groups transcript files into a project's sessions, by reading the first records of each."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness_retro.core.errors import NoSessionsError
from harness_retro.core.period import Period, as_moment
from harness_retro.core.project import Project
from harness_retro.core.text import one_line
from harness_retro.transcripts import folders
from harness_retro.transcripts.folders import TranscriptFile
from harness_retro.transcripts.lines import NoRecord, read_lines

_NEAREST_PROJECTS = 3


@dataclass
class Head:
    """What the first records of a file say."""

    file: TranscriptFile
    cwd: str | None = None
    session_id: str | None = None
    times: list[str] = field(default_factory=list)
    records: int = 0
    bad_lines: int = 0

    @property
    def is_subagent(self) -> bool:
        return "/" in self.file.name or self.file.name.startswith("agent-")

    @property
    def session(self) -> str:
        """A session is named by its file: records copied from another keep that one's `sessionId`."""
        first, nested, _ = self.file.name.partition("/")
        if not nested and self.is_subagent and self.session_id:
            return self.session_id
        return first.removesuffix(".jsonl").encode(errors="replace").decode()


@dataclass
class SessionFiles:
    id: str
    # Empty when only subagent files are left of the session.
    main: list[Head] = field(default_factory=list)
    subagents: list[Head] = field(default_factory=list)

    @property
    def heads(self) -> list[Head]:
        return self.main + self.subagents


@dataclass
class Placement:
    # Oldest first, so that a record copied by a fork is met in its original.
    sessions: list[SessionFiles]
    unreadable: dict[str, str]
    bad_lines: int

    @property
    def first_record(self) -> str | None:
        return min((at for session in self.sessions for head in session.heads for at in head.times), default=None)


def read_head(file: TranscriptFile) -> Head:
    head = Head(file)
    for _, record in read_lines(file):
        if isinstance(record, NoRecord):
            head.bad_lines += record is NoRecord.BROKEN
            continue
        head.records += 1
        if head.cwd is None and isinstance(cwd := record.get("cwd"), str) and cwd:
            head.cwd = cwd
        if head.session_id is None and isinstance(session_id := record.get("sessionId"), str):
            head.session_id = session_id
        if at := as_moment(record.get("timestamp")):
            head.times.append(at)
        if head.cwd and head.times:
            break
    return head


def place(files: Iterable[TranscriptFile], project: Project) -> Placement:
    by_id: dict[str, SessionFiles] = {}
    faults: list[tuple[TranscriptFile, str, int]] = []
    for file in files:
        try:
            head = read_head(file)
        except OSError as error:
            faults.append((file, error.strerror or "cannot be read", 0))
            continue
        if head.bad_lines and not head.records:
            faults.append((file, "no line is JSON in UTF-8", head.bad_lines))
        elif head.cwd or head.is_subagent:
            session = by_id.setdefault(head.session, SessionFiles(head.session))
            (session.subagents if head.is_subagent else session.main).append(head)
    sessions = sorted(filter(None, (_part_in(project, session) for session in by_id.values())), key=_age)
    # A file that cannot say whose it is goes by its folder.
    ours = {head.file.folder for session in sessions for head in session.heads}
    faults = [fault for fault in faults if fault[0].folder in ours or folders.is_surely_of(project, fault[0].folder)]
    return Placement(sessions, {str(file.path): why for file, why, _ in faults}, sum(bad for *_, bad in faults))


def _part_in(project: Project, session: SessionFiles) -> SessionFiles | None:
    """Subagents follow their session; without one, each goes by its own folder."""
    held = [head for head in session.main or session.subagents if head.cwd and project.holds(head.cwd)]
    if not held:
        return None
    return session if session.main else SessionFiles(session.id, subagents=held)


def _age(session: SessionFiles) -> tuple[bool, list[str], bool, str]:
    first = session.heads[0]
    starts_with_a_copy = first.session_id not in (None, session.id)
    return not session.main, first.times[:1], starts_with_a_copy, session.id


def no_sessions(
    project: Project, period: Period | None, claude_dirs: Sequence[Path], placement: Placement
) -> NoSessionsError:
    """The error for an empty slice, with the likeliest way out."""
    searched = ", ".join(str(claude_dir / "projects") for claude_dir in claude_dirs)
    lines = [
        f"No sessions of {project.path} (slug {folders.slug(project.path)}) {period or 'in any period'} in {searched}."
    ]
    lines += [f"Could not read {path}: {reason}." for path, reason in placement.unreadable.items()]
    starts = sorted(head.times[0][:10] for session in placement.sessions for head in session.main if head.times)
    if starts:
        lines.append(f"Its sessions began between {starts[0]} and {starts[-1]}; choose a period that has some.")
    if nearest := _nearest_projects(project, claude_dirs):
        lines += ["The nearest projects that have sessions:", *(f"  {one_line(path)}" for path in nearest)]
    elif not starts:
        lines.append("No project has sessions there; point claude_dir at the folder that holds projects/.")
    return NoSessionsError("\n".join(lines))


def _nearest_projects(project: Project, claude_dirs: Sequence[Path]) -> list[str]:
    wanted = folders.slug(project.path).lower()
    last_word = wanted.rpartition("-")[2]

    def nearness(folder: Path) -> float:
        name = folder.name.lower()
        return difflib.SequenceMatcher(None, wanted, name).ratio() + name.endswith(f"-{last_word}") / 2

    found: list[str] = []
    for folder in sorted(folders.project_folders(claude_dirs), key=nearness, reverse=True):
        cwd = _first_session_folder(folder)
        if cwd and not project.holds(cwd) and not any(Project(other).holds(cwd) for other in found):
            found.append(cwd)
        if len(found) == _NEAREST_PROJECTS:
            break
    return found


def _first_session_folder(folder: Path) -> str | None:
    for file in folders.files_in(folder):
        try:
            head = read_head(file)
        except OSError:
            continue
        if head.cwd and not head.is_subagent:
            return head.cwd
    return None
