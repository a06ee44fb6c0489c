"""Makes a slice: from the notes of some sessions, their events in a period, with every record counted once."""

import os
from array import array
from collections.abc import Callable, Container, Mapping, Sequence
from zlib import crc32

import msgspec

from harness_retro.core.period import Period, moment_of
from harness_retro.core.settings import Settings
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.activity import Activity, NoteSource
from harness_retro.transcripts.event_builder import Conversation, EventBuilder, record_ids
from harness_retro.transcripts.events import SessionEvents
from harness_retro.transcripts.highlights import Highlights, HighlightSifter
from harness_retro.transcripts.log import Wanted
from harness_retro.transcripts.notes import Span, Turn
from harness_retro.transcripts.sessions import Placement, SessionFiles
from harness_retro.transcripts.sources import Sources


class Coverage(msgspec.Struct, array_like=True, gc=False):
    """A session's lines in the period. Whole files are not counted, or a past period would change as they grow."""

    first: str
    last: str
    size: int
    bad_lines: int
    # Bytes, because a folder's name need not be text.
    folders: list[bytes]


class SessionSlice(msgspec.Struct, array_like=True, gc=False):
    """One session's part of a slice."""

    # A checksum of each of its ids, in the period or not. Sessions with none in common can be sliced apart.
    packed_checksums: bytes
    # None if it has no line in the period.
    coverage: Coverage | None
    # Its events as JSON.
    line: bytes = b""
    # Its highlights as JSON; empty if it has none.
    highlights: bytes = b""

    @property
    def id_checksums(self) -> Sequence[int]:
        return array("I", self.packed_checksums)


def slice_sessions(
    sessions: Sequence[SessionFiles], period: Period, settings: Settings, source: NoteSource
) -> list[SessionSlice]:
    """A session's notes from before the period are read too: they are context, and the originals of later copies."""
    builder, activity = EventBuilder(settings, period), Activity(period, source)
    sifter, redact = HighlightSifter(period), Redactor(settings.secret_patterns)
    read = [_read(session, period, source, builder, activity, sifter, redact) for session in sessions]
    activity.finish()
    for part, events, start_turn in read:
        events.start_context = activity.context_of(start_turn)
        part.line = msgspec.json.encode(events) + b"\n"
    return [part for part, _, _ in read]


def _read(
    session: SessionFiles,
    period: Period,
    source: NoteSource,
    builder: EventBuilder,
    activity: Activity,
    sifter: HighlightSifter,
    redact: Redactor,
) -> tuple[SessionSlice, SessionEvents, Turn | None]:
    start_turn: Turn | None = None
    events, checksums, start, end = SessionEvents(id=session.id), array("I"), period.start, period.end
    conversation, spans, folders, highlights = Conversation(events), list[Span](), set(), Highlights()
    for head in session.heads:
        if (notes := source.brief_of(head)) is None:
            continue
        if notes.tally:
            own_start_turn = activity.add(events, head, notes.tally)
            start_turn = start_turn or own_start_turn
            checksums.fromlist(notes.tally.id_checksums)
        if own := [span for span in notes.spans if start <= span.first < end]:
            spans += own
            folders.add(head.file.folder)
            events.lacks_log |= not notes.is_logged
        checksums.extend(map(crc32, map(str.encode, record_ids(notes.story))))
        builder.follow(notes.story, conversation)
        if notes.tally:
            sifter.add(notes.tally.highlights, highlights, session.id, conversation.stopped_by)
    for refusal in events.refusals:
        # A head, unlike the notes, is not redacted.
        refusal.started_in = next((redact(head.cwd) for head in session.heads if head.cwd), None)
        refusal.agent_type = refusal.agent_id and _type_of(refusal.agent_id, session, source)
    coverage = _coverage(spans, folders) if spans else None
    events.at, events.role = coverage.first if coverage and session.main else None, conversation.role or None
    packed = msgspec.json.encode(highlights) + b"\n" if any(highlights.parts) else b""
    return SessionSlice(checksums.tobytes(), coverage, highlights=packed), events, start_turn


def _type_of(agent: str, session: SessionFiles, source: NoteSource) -> str | None:
    """Only the call that launched a subagent tells its type. Few are ever refused a call, so few logs are opened."""
    wanted = Wanted(calls=True, call_parts=[agent.lower().encode(errors="replace")])
    heads = (head for head in session.heads if source.brief_of(head))
    launches = (logged.launch for head in heads for logged in source.log_of(head, wanted).calls)
    return next((it.type for it in launches if it and it.agent == agent and it.type), None)


def _coverage(spans: list[Span], folders: set[str]) -> Coverage:
    return Coverage(
        first=moment_of(min([span.first for span in spans])),
        last=moment_of(max([span.last for span in spans])),
        size=sum([span.size for span in spans]),
        bad_lines=sum([span.bad_lines for span in spans]),
        folders=list(map(os.fsencode, folders)),
    )


def reslice(
    sessions: Mapping[bytes, SessionFiles],
    earlier: Mapping[bytes, SessionSlice],
    slice_anew: Callable[[Sequence[SessionFiles]], list[SessionSlice]],
) -> dict[bytes, SessionSlice]:
    """Slices anew only the sessions that have changed since `earlier`, and those that share a record with one.

    A session's key must change with any of its files. The result keeps the order of `sessions`.
    """
    kept = {key: earlier[key] for key in sessions if key in earlier}
    # A session that is gone, or was rewritten, may have held the originals of another's copies.
    touched = {it for key in earlier.keys() - kept.keys() for it in earlier[key].id_checksums} if kept else set()
    while True:
        keys = [key for key in sessions if key not in kept]
        fresh = dict(zip(keys, slice_anew([sessions[key] for key in keys]), strict=True))
        touched.update(*(part.id_checksums for part in fresh.values() if kept))
        if not _drop_those_sharing(touched, kept):
            return {key: fresh.get(key) or kept[key] for key in sessions}


def _drop_those_sharing(checksums: set[int], parts: dict[bytes, SessionSlice]) -> bool:
    """Drops the parts that have one of the ids, then those that share an id with a dropped one. True if any were."""
    count = len(parts)
    while checksums and (sharing := [key for key, it in parts.items() if not checksums.isdisjoint(it.id_checksums)]):
        for key in sharing:
            checksums.update(parts.pop(key).id_checksums)
    return len(parts) < count


def sources_of(
    placement: Placement, sliced: Sequence[tuple[SessionFiles, Coverage | None]], gone: Container[str]
) -> Sources:
    """`gone` are the paths of deleted transcripts."""
    mains = [session.main for session, coverage in sliced if coverage and session.main]
    covered = [coverage for _, coverage in sliced if coverage]
    first = min((it.first for it in covered), default=None)
    return Sources(
        dirs=sorted(map(os.fsdecode, {folder for it in covered for folder in it.folders})),
        sessions=len(mains),
        stored_only=sum(all(head.file.path in gone for head in main) for main in mains),
        bytes=sum(it.size for it in covered),
        bad_lines=placement.bad_lines + sum(it.bad_lines for it in covered),
        unreadable=placement.unreadable,
        history_starts=min(filter(None, (placement.first_record, first)), default=None),
        first_record=first,
        last_record=max((it.last for it in covered), default=None),
    )
