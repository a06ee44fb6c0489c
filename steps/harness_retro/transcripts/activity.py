"""A period's turns and tool calls, each counted once over all files.

A file's tally is enough unless the period begins or ends inside the file, or another file has one of its ids. Only
then are its turns and calls unpacked and counted one by one.
"""

from collections.abc import Callable

from msgspec import Struct

from harness_retro.core.period import Period
from harness_retro.transcripts.events import SessionEvents
from harness_retro.transcripts.notes import CallSum, Notes, Tally, Turn, TurnSum
from harness_retro.transcripts.tally import sum_calls, sum_turns


class _File(Struct, eq=False):
    session: SessionEvents
    unpack: Callable[[], Notes]
    # Its tally's turns, if the tally is used and lies in the period.
    tallied: list[TurnSum]
    # Once it is unpacked: its turns in the period that no earlier file has.
    turns: list[Turn] | None = None


class Activity:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._files: list[_File] = []
        self._file_by_checksum: dict[int, _File] = {}
        self._turns: dict[str, Turn] = {}
        self._start_turns: dict[str, Turn] = {}
        self._seen_calls: set[str] = set()

    def add(self, session: SessionEvents, tally: Tally, unpack: Callable[[], Notes]) -> str:
        """Adds the file's calls to the session. Returns the id of the file's start turn, unless that is a copy."""
        file, by_checksum, period = _File(session, unpack, []), self._file_by_checksum, self._period
        self._files.append(file)
        shared = by_checksum.keys() & tally.id_checksums
        for earlier in {by_checksum[checksum] for checksum in shared}:
            if earlier.turns is None:
                self._unpack(earlier)
        by_checksum.update(dict.fromkeys(tally.id_checksums, file))
        start_id = tally.start_turn.id if tally.start_turn and tally.start_turn.id not in self._turns else ""
        is_outside = tally.last < period.start or tally.first >= period.end
        if shared or not (is_outside or (tally.first in period and tally.last in period)):
            session.calls += self._unpack(file)
            return start_id
        if tally.start_turn:
            self._start_turns[start_id] = tally.start_turn
        if not is_outside:
            file.tallied = tally.turns
            session.calls += tally.calls
        return start_id

    def _unpack(self, file: _File) -> list[CallSum]:
        """Records the file's turns and calls as seen. Returns the sums of its new calls in the period."""
        notes, start, end, seen = file.unpack(), self._period.start, self._period.end, self._seen_calls
        file.turns, calls = [], []
        for turn in notes.turns:
            if (first := self._turns.setdefault(turn.id, turn)) is not turn:
                first.take_largest(turn.input, turn.output, turn.cache_read, turn.cache_write)
            elif start <= turn.at < end:
                file.turns.append(turn)
        for call in notes.calls:
            if call.id not in seen:
                seen.add(call.id)
                if start <= call.at < end:
                    calls.append(call)
        return sum_calls(calls)

    def context_of(self, turn_id: str) -> int | None:
        """The tokens that the turn began with. Ask after every file is added, as a later copy may show more."""
        turn = self._turns.get(turn_id) or self._start_turns.get(turn_id)
        return (turn.input + turn.cache_read + turn.cache_write or None) if turn and turn.at in self._period else None

    def finish(self) -> None:
        """Adds the turns to their sessions. They wait until now, because a later copy may show more tokens."""
        for file in self._files:
            file.session.turns += file.tallied if file.turns is None else sum_turns(file.turns)
