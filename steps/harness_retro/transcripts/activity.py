"""A period's turns, tool calls and hook runs, each counted once over all files.

A file's tally is enough unless the period begins or ends inside the file, or another file has one of its ids. Only
then is it unpacked and counted one by one. Its turns are also unpacked if it spans several days, to give each its day.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Protocol

from msgspec import Struct

from harness_retro.core.period import Period
from harness_retro.transcripts.copies import Originals, is_new_record
from harness_retro.transcripts.events import SessionEvents
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.hook_runs import joined, sum_hooks
from harness_retro.transcripts.log import Log, Wanted
from harness_retro.transcripts.notes import BriefNotes, Call, Notes, Tally, Turn, TurnSum
from harness_retro.transcripts.tally import new_turns, sum_calls, sum_turns


class NoteSource(Protocol):
    def brief_of(self, head: Head) -> BriefNotes | Notes | None:
        """None if the file has no notes."""

    def notes_of(self, head: Head) -> Notes: ...

    def log_of(self, head: Head, wanted: Wanted) -> Log: ...


class _File(Struct, eq=False):
    session: SessionEvents
    head: Head
    has_hooks: bool
    # Its tally's turns, if the tally is used and lies in the period.
    tallied: list[TurnSum]
    # Once it is unpacked: its turns that no earlier file has.
    turns: list[Turn] | None = None


class Activity:
    def __init__(self, period: Period, source: NoteSource) -> None:
        self._period, self._source = period, source
        self._files: list[_File] = []
        self._file_by_checksum: dict[int, _File] = {}
        self._turns, self._calls, self._seen_runs = Originals[Turn](), Originals[Call](), set[str]()

    def add(self, session: SessionEvents, head: Head, tally: Tally) -> Turn | None:
        """Adds the file's calls and hook runs to the session. Returns the file's start turn, unless that is a copy."""
        file, by_checksum, period = _File(session, head, bool(tally.hooks), []), self._file_by_checksum, self._period
        self._files.append(file)
        shared = by_checksum.keys() & tally.id_checksums
        for earlier in {by_checksum[checksum] for checksum in shared}:
            if earlier.turns is None:
                # Its tally has been counted, so this only marks its records as seen.
                self._unpack(earlier, SessionEvents())
        by_checksum.update(dict.fromkeys(tally.id_checksums, file))
        is_outside, start = tally.last < period.start or tally.first >= period.end, tally.start_turn
        if shared or not (is_outside or (tally.first in period and tally.last in period)):
            own = self._unpack(file, session)
            return start and next((it for it in own if (it.id, it.record) == (start.id, start.record)), None)
        if not is_outside:
            file.tallied = self._tallied_by_day(head, tally)
            session.calls += tally.calls
            session.hooks += tally.hooks
        return start

    def _tallied_by_day(self, head: Head, tally: Tally) -> list[TurnSum]:
        if (day := self._period.day_of(tally.first)) == self._period.day_of(tally.last):
            return _dated(tally.turns, day)
        return self._summed_by_day(new_turns(self._source.notes_of(head).turns, Originals[Turn]()))

    def _summed_by_day(self, turns: Iterable[Turn]) -> list[TurnSum]:
        by_day = defaultdict[date, list[Turn]](list)
        for turn in turns:
            by_day[self._period.day_of(turn.at)].append(turn)
        return [it for day, own in by_day.items() for it in _dated(sum_turns(own), day)]

    def _unpack(self, file: _File, session: SessionEvents) -> list[Turn]:
        """Adds the file's new calls and hook runs in the period to the session, and returns its new turns."""
        notes, start, end = self._source.notes_of(file.head), self._period.start, self._period.end
        file.turns = new_turns(notes.turns, self._turns)
        session.calls += sum_calls([it for it in notes.calls if self._calls.is_new(it) and start <= it.at < end])
        if file.has_hooks:
            log = self._source.log_of(file.head, Wanted(hooks=True))
            runs = [run for run in joined(log.hooks) if is_new_record(run, self._seen_runs)]
            session.hooks += sum_hooks([run for run in runs if start <= run.at < end])
        return file.turns

    def context_of(self, start_turn: Turn | None) -> int | None:
        """The tokens that the turn began with. Ask after every file is added, as a later copy may show more."""
        turn = start_turn and self._turns.of(start_turn)
        return (turn.context or None) if turn and turn.at in self._period else None

    def finish(self) -> None:
        """Adds the turns to their sessions. They wait until now, because a later copy may show more tokens."""
        start, end = self._period.start, self._period.end
        for file in self._files:
            in_period = None if file.turns is None else [turn for turn in file.turns if start <= turn.at < end]
            file.session.turns += file.tallied if in_period is None else self._summed_by_day(in_period)


def _dated(sums: list[TurnSum], day: date) -> list[TurnSum]:
    for it in sums:
        it.day = day.isoformat()
    return sums
