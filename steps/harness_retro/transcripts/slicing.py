"""The notes of some sessions -> their events in a period, with every record counted once."""

import os
from array import array
from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import Any, Protocol
from zlib import crc32

import msgspec

from harness_retro.core.period import Period, moment_of
from harness_retro.transcripts.activity import Activity
from harness_retro.transcripts.classifier import Classifier, Conversation, identities
from harness_retro.transcripts.events import SessionEvents
from harness_retro.transcripts.heads import Head
from harness_retro.transcripts.notes import Brief, Notes, Span
from harness_retro.transcripts.sessions import Placement, SessionFiles
from harness_retro.transcripts.sources import Sources


class Shelf(Protocol):
    def brief_of(self, head: Head) -> Brief | Notes | None: ...

    def notes_of(self, head: Head) -> Notes: ...


class Coverage(msgspec.Struct, array_like=True, gc=False):
    """Of a session's lines in the period, so that a closed period keeps its figures while its files grow."""

    first: str
    last: str
    size: int
    bad_lines: int
    # Bytes, because a folder's name need not be text.
    folders: list[bytes]


class Piece(msgspec.Struct, array_like=True, gc=False):
    """One session's part of a slice."""

    # A checksum of each of its ids, in the period or not. Sessions that have none in common are independent.
    marks: bytes
    # None if it has no line in the period.
    coverage: Coverage | None
    # Its events as JSON.
    line: bytes = b""

    @property
    def mark_list(self) -> Sequence[int]:
        return array("I", self.marks)


def slice_sessions(
    sessions: Sequence[SessionFiles], period: Period, rules: Mapping[str, Any], shelf: Shelf
) -> list[Piece]:
    """Notes from before the period are read too: they are context, and the originals of later copies."""
    classifier, activity = Classifier(rules, period), Activity(period)
    read = [_read(session, period, shelf, classifier, activity) for session in sessions]
    activity.finish()
    for piece, events, cold_turn in read:
        events.start_context = activity.context_of(cold_turn)
        piece.line = msgspec.json.encode(events) + b"\n"
    return [piece for piece, _, _ in read]


def _read(
    session: SessionFiles, period: Period, shelf: Shelf, classifier: Classifier, activity: Activity
) -> tuple[Piece, SessionEvents, str]:
    events, cold_turn, marks, start, end = SessionEvents(id=session.id), "", array("I"), period.start, period.end
    conversation, spans, folders = Conversation(events), list[Span](), set()
    for head in session.heads:
        if (notes := shelf.brief_of(head)) is None:
            continue
        if notes.tally:
            own_cold_turn = activity.add(events, notes.tally, partial(shelf.notes_of, head))
            cold_turn = cold_turn or own_cold_turn
            marks.fromlist(notes.tally.marks)
        if own := [span for span in notes.spans if start <= span.first < end]:
            spans += own
            folders.add(head.file.folder)
        marks.extend(map(crc32, map(str.encode, identities(notes.story))))
        classifier.follow(notes.story, conversation)
    coverage = _coverage(spans, folders) if spans else None
    events.at, events.role = coverage.first if coverage and session.main else None, conversation.role or None
    return Piece(marks.tobytes(), coverage), events, cold_turn


def _coverage(spans: list[Span], folders: set[str]) -> Coverage:
    return Coverage(
        first=moment_of(min([span.first for span in spans])),
        last=moment_of(max([span.last for span in spans])),
        size=sum([span.size for span in spans]),
        bad_lines=sum([span.bad_lines for span in spans]),
        folders=list(map(os.fsencode, folders)),
    )


def sources_of(placement: Placement, coverages: Sequence[Coverage | None], gone: Container[str]) -> Sources:
    """There is a coverage for each of the placement's sessions."""
    mains = [session.main for session, it in zip(placement.sessions, coverages, strict=True) if it and session.main]
    covered = list(filter(None, coverages))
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
