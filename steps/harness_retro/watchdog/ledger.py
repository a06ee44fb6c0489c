"""What cycles keep in the database: the history, their memos, and the alert that is still to go out."""

import sqlite3
from collections.abc import Callable, Collection
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from harness_retro.watchdog.alerts import Outbox
from harness_retro.watchdog.clock import DAY
from harness_retro.watchdog.database import QUARTER, DamagedError, moment_at
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.records import CycleMemo, SessionMemo

_Note = TypeVar("_Note", CycleMemo, Outbox, SessionMemo)
# The names under which these are stored.
_NOTE_NAMES: dict[type, str] = {CycleMemo: "Shared", Outbox: "Outbox"}
# Except for redelegations, escalations, stalls and waits: those stay for ever, as a retro may be about any period.
HISTORY_DAYS = 90


class HistoryRow(msgspec.Struct, frozen=True):
    """The fields are the keys of the history route."""

    # As `YYYY-MM-DDTHH:MM:SS.mmmZ`.
    at: str
    session: str
    action: str
    detail: str


class Ledger:
    def __init__(self, connection: sqlite3.Connection, redact: Callable[[str], str]) -> None:
        self._sql, self._redact = connection, redact

    def note(self, kind: type[_Note]) -> _Note:
        row = self._sql.execute("select note from notes where name = ?", (_NOTE_NAMES[kind],)).fetchone()
        return _decoded(row[0], kind) if row else kind()

    def memos(self) -> dict[str, SessionMemo]:
        rows = self._sql.execute("select session, memo from memos")
        return {session: self._dated(session, _decoded(memo, SessionMemo)) for session, memo in rows.fetchall()}

    def _dated(self, session: str, memo: SessionMemo) -> SessionMemo:
        """Release 0.1.0 kept the time of an escalation in the history alone."""
        if not memo.escalation or memo.escalated_at:
            return memo
        query = "select coalesce(max(at), 0) from history where session = ? and action = 'escalation'"
        return replace(memo, escalated_at=self._sql.execute(query, (session,)).fetchone()[0])

    def history(self, limit: int) -> list[HistoryRow]:
        """Newest first. Redacted again, so that a new pattern also covers old rows."""
        query = "select at, session, action, detail from history order by at desc, id desc limit ?"
        return [
            HistoryRow(moment_at(at), session, action, self._redact(detail))
            for at, session, action, detail in self._sql.execute(query, (limit,)).fetchall()
        ]

    def keep(self, decisions: list[Decision], *notes: CycleMemo | Outbox) -> None:
        """All or nothing, so an event is never in the history without being in the alert."""
        with self._sql:
            for decision in decisions:
                self._keep(decision)
            for note in (self.note(Outbox).with_news(decisions), *notes):
                values = (_NOTE_NAMES[type(note)], msgspec.json.encode(note))
                self._sql.execute("insert or replace into notes values (?, ?)", values)

    def _keep(self, decision: Decision) -> None:
        session, folder = decision.seen.session, decision.seen.beat.folder if decision.seen.beat else ""
        self._sql.execute("insert or replace into memos values (?, ?)", (session, msgspec.json.encode(decision.memo)))
        for event in decision.events:
            row = (event.at, session, event.action, self._redact(event.detail), folder)
            self._sql.execute("insert into history values (null, ?, ?, ?, ?, ?)", row)
        if decision.is_new_stall:
            stall = (decision.situation.since, session, folder, self._redact(decision.situation.why))
            self._sql.execute("insert into stalls values (?, ?, ?, ?)", stall)
        if decision.wait_ended_at:
            self.end_waits(decision.wait_ended_at, session)
        if decision.wait:
            self._sql.execute("insert into waits values (?, ?, ?, ?)", (session, folder, *decision.wait))

    def end_waits(self, at: float, session: str | None = None) -> None:
        """Ends the waits for a usage limit, of one session or of all. The next `keep` commits it."""
        query = "update waits set ended = :at where ended > :at and session = coalesce(:session, session)"
        self._sql.execute(query, {"at": at, "session": session})

    def close_cycle(self, now: float, forgotten: Collection[str]) -> None:
        """Drops the memos of sessions that are gone, notes that a cycle ran, and now and then trims the history."""
        with self._sql:
            self._sql.executemany("delete from memos where session = ?", [(session,) for session in forgotten])
            if self._sql.execute("insert or ignore into watched values (?)", (int(now // QUARTER),)).rowcount:
                self._sql.execute(
                    "delete from history where at < ? and action not in ('redelegation', 'escalation')",
                    (now - HISTORY_DAYS * DAY,),
                )


def _decoded(stored: bytes, kind: type[_Note]) -> _Note:
    try:
        return msgspec.json.decode(stored, type=kind)
    except (ValueError, TypeError, msgspec.DecodeError):
        raise DamagedError("the watchdog's history is damaged; `harness-retro watchdog tick` sets it aside.") from None
