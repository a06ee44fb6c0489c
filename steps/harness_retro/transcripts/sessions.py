"""Groups transcript files into a project's sessions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct, field

from harness_retro.core.project import Project
from harness_retro.repos.owners import projects_of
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
            if len(session.main) > 1:
                session.main.sort(key=lambda it: it.starts or "")
    return list(by_id.values())


def place(heads: Sequence[Head], unopened: Mapping[TranscriptFile, str], project: Project) -> Placement:
    """`unopened` gives the reason for each file that could not be read."""
    # Most sessions begin in the same few folders.
    holds = cache(project.holds)
    sessions = oldest_first(filter(None, (part_in(holds, session) for session in group(heads))))
    faults = [(file, why, 0) for file, why in unopened.items()]
    faults += [(it.file, it.fault, it.bad_lines) for it in heads if it.fault]
    # An unreadable file names no working folder, so the folder that it lies in decides whose it is.
    ours = {head.file.folder for session in sessions for head in session.heads}
    faults = [fault for fault in faults if fault[0].folder in ours or folders.is_surely_of(project, fault[0].folder)]
    unreadable = dict(sorted((file.path, why) for file, why, _ in faults))
    return Placement(sessions, unreadable, sum(bad for *_, bad in faults))


def by_project(sessions: Sequence[SessionFiles]) -> dict[str, list[SessionFiles]]:
    began_in = [next((head.cwd for head in session.heads if head.cwd), "") for session in sessions]
    found, owners = dict[str, list[SessionFiles]](), projects_of(began_in)
    for session, folder in zip(sessions, began_in, strict=True):
        found.setdefault(owners[folder], []).append(session)
    return found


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


def oldest_first(sessions: Iterable[SessionFiles]) -> list[SessionFiles]:
    """A fork begins at the same moment as its original, and comes after it."""
    by_id = {session.id: session for session in sessions}

    def age(session: SessionFiles) -> tuple[bool, str, int, str]:
        return not session.main, session.heads[0].starts or "", len(_ancestors(session, by_id)), session.id

    return sorted(by_id.values(), key=age)


def reaching(moment: str, sessions: Sequence[SessionFiles], end_of: Callable[[Head], str]) -> list[SessionFiles]:
    """The sessions that go on until the moment, and those they were forked from, which a fork may date anew."""
    by_id = {session.id: session for session in sessions}
    late = [session for session in sessions if any(end_of(head) >= moment for head in session.heads)]
    wanted = {session.id for session in late}.union(*(_ancestors(session, by_id) for session in late))
    return [session for session in sessions if session.id in wanted]


def _ancestors(session: SessionFiles | None, by_id: Mapping[str, SessionFiles]) -> set[str]:
    found = set[str]()
    while session and session.main and (parent := session.main[0].parent) and parent not in found:
        found.add(parent)
        session = by_id.get(parent)
    return found
