"""`show`: finds what an id names, anywhere in the store, with what happened around it."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core.errors import BadInputError, RetroError
from harness_retro.core.period import moment_of
from harness_retro.lookup.timeline import Called, Happening, ids_of, timeline
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.copies import Originals
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.interpreting import Interpreter
from harness_retro.transcripts.log import Log
from harness_retro.transcripts.notes import FullCall, Notes
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.rows import beginnings_of, ids_in

_CHOICES_NAMED = 8


class Exchange(Struct, frozen=True):
    head: Head
    happenings: list[Happening]
    # The place of what the id names. None if that is the session itself.
    place: int | None


class _Match(Struct, frozen=True):
    id: str
    at: datetime | None
    head: Head
    is_session: bool = False


def find_exchange(store: Store, wanted: str, interpreter: Interpreter, redact: Redactor) -> Exchange:
    """`wanted` is the beginning of an id. Where several calls have one id, `@` and its moment may follow."""
    start, moment = _parted(wanted)
    # Copies keep their ids, and the oldest file has the original.
    heads = [row.head for row in store.rows_that_may_have(beginnings_of(start))]
    heads.sort(key=lambda head: (head.starts or "", head.parent is not None))
    matches = [it for it in _matches(store, heads, start, interpreter) if not moment or _moment(it).startswith(moment)]
    matches = [it for it in matches if it.id == start] or matches
    if not matches:
        raise RetroError(
            f"the event store has no id that begins with '{wanted}'; `harness-retro archive` takes in new transcripts."
        )
    # Nothing more could tell these apart.
    matches = list({(it.id, it.at): it for it in reversed(matches)}.values())[::-1]
    if len(matches) > 1:
        raise BadInputError(f"'{wanted}' begins several ids; give more of one: {_choices(matches)}")
    [match] = matches
    notes, log = store.notes(match.head.file), store.log(match.head.file)
    _name_models(store, match.head, notes, log)
    # The patterns in force may be newer than the row, or held back from the store.
    scrub(notes, log, redact)
    happenings = timeline(notes, log, interpreter)
    places = (place for place, it in enumerate(happenings) if (match.id, match.at) in ids_of(it))
    head = replace(match.head, cwd=redact(match.head.cwd or ""))
    return Exchange(head, happenings, None if match.is_session else next(places, None))


def _parted(wanted: str) -> tuple[str, str]:
    start, _, moment = wanted.rpartition("@")
    return (start, moment) if start and moment[4:5] == "-" else (wanted, "")


def _matches(store: Store, heads: list[Head], start: str, interpreter: Interpreter) -> Iterator[_Match]:
    """Each thing once. It stops when there are enough to show that the beginning is too short."""
    seen, calls, count = set[str](), Originals[FullCall](), 0
    for head in heads:
        if head.session.startswith(start) and head.session not in seen and not _has_better_file(head, heads):
            seen.add(head.session)
            yield _Match(head.session, None, head, is_session=True)
        notes, log = store.notes(head.file), store.log(head.file)
        if not any(it.startswith(start) for it in (*ids_in(notes, log), *(run.id for run in log.hooks))):
            continue
        for it in timeline(notes, log, interpreter):
            for identity, at in ids_of(it):
                if identity.startswith(start):
                    if calls.is_new(it.logged.call) if isinstance(it, Called) else identity not in seen:
                        seen.add(identity)
                        count += identity != start
                        yield _Match(identity, at, head)
                    break
        if count > 10 * _CHOICES_NAMED:
            return


def _has_better_file(head: Head, heads: list[Head]) -> bool:
    return head.is_subagent and any(it.session == head.session and not it.is_subagent for it in heads)


def _moment(match: _Match) -> str:
    return moment_of(match.at) if match.at else ""


def _choices(matches: list[_Match]) -> str:
    ids = [it.id for it in matches]
    named = [f"{it.id}@{_moment(it)}" if ids.count(it.id) > 1 else it.id for it in matches[:_CHOICES_NAMED]]
    return ", ".join(named) + (", …" if len(matches) > len(named) else ".")


def _name_models(store: Store, head: Head, notes: Notes, log: Log) -> None:
    """Where the client did not say which model a subagent got, its turns do, in this file or in its own."""
    launches = [it.launch for it in log.calls if it.launch and it.launch.agent and not it.launch.model]
    models = {turn.agent: turn.model for turn in reversed(notes.turns)}
    names = store.names_in(head.file.folder) if launches else []
    for launch in launches:
        own_files = (
            head.file._replace(name=it) for it in names if launch.agent in it and ("/" not in it or head.session in it)
        )
        turns = (turn for file in own_files if store.has_notes(file) for turn in store.notes(file).turns)
        launch.model = models.get(launch.agent) or next((turn.model for turn in turns), "")
