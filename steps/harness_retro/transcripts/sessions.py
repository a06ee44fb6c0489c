"""Groups transcript files into a project's sessions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct, field

from harness_retro.core.project import Project
from harness_retro.transcripts import folders
from harness_retro.transcripts.files import Head, TranscriptFile


class SessionFiles(Struct):
    id: str
    # Empty when only subagent files are left of the session.
    main: list[Head] = field(default_factory=list)
    subagents: list[Head] = field(default_factory=list)

    @property
    def heads(self) -> list[Head]:
        return self.main + self.subagents


class Placement(Struct):
    """The files of a listing that turned out to be the project's."""

    # Oldest first, so that a record copied by a fork is met in its original.
    sessions: list[SessionFiles]
    # Path -> the reason.
    unreadable: dict[str, str]
    # Those of the unreadable files.
    bad_lines: int

    @property
    def heads(self) -> list[Head]:
        return [head for session in self.sessions for head in session.heads]

    @property
    def first_record(self) -> str | None:
        return min((head.starts for head in self.heads if head.starts), default=None)


def group(heads: Iterable[Head]) -> list[SessionFiles]:
    by_id: dict[str, SessionFiles] = {}
    for head in heads:
        if head.cwd or (head.is_subagent and head.has_records):
            session = by_id.setdefault(head.session, SessionFiles(head.session))
            (session.subagents if head.is_subagent else session.main).append(head)
    return list(by_id.values())


def place(heads: Sequence[Head], unopened: Mapping[TranscriptFile, str], project: Project) -> Placement:
    """`unopened` gives the reason for each file that could not be read."""
    # Most sessions begin in the same few folders.
    holds = cache(project.holds)
    sessions = sorted(filter(None, (part_in(holds, session) for session in group(heads))), key=_age)
    faults = [(file, why, 0) for file, why in unopened.items()]
    faults += [(it.file, it.fault, it.bad_lines) for it in heads if it.fault]
    # An unreadable file names no working folder, so the folder that it lies in decides whose it is.
    ours = {head.file.folder for session in sessions for head in session.heads}
    faults = [fault for fault in faults if fault[0].folder in ours or folders.is_surely_of(project, fault[0].folder)]
    unreadable = dict(sorted((file.path, why) for file, why, _ in faults))
    return Placement(sessions, unreadable, sum(bad for *_, bad in faults))


def part_in(holds: Callable[[str], bool], session: SessionFiles) -> SessionFiles | None:
    """The session, if it began in a folder that `holds` accepts.

    If only its subagents' files are left, those of them that began in such a folder.
    """
    held = [head for head in session.main or session.subagents if head.cwd and holds(head.cwd)]
    if not held:
        return None
    return session if session.main else SessionFiles(session.id, subagents=held)


def without_cwd_beside(chosen: Iterable[Head], heads: Iterable[Head]) -> list[Head]:
    """The files that name no working folder and lie in the same folders as the chosen ones."""
    beside = {head.file.folder for head in chosen}
    return [head for head in heads if not head.cwd and head.file.folder in beside]


def _age(session: SessionFiles) -> tuple[bool, str, bool, str]:
    first = session.heads[0]
    starts_with_a_copy = first.session_id not in (None, session.id)
    return not session.main, first.starts or "", starts_with_a_copy, session.id
