"""All that the commands and the server can ask of the watchdog."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from harness_retro.core.console import warn
from harness_retro.core.database import move_aside
from harness_retro.core.files import locked
from harness_retro.core.settings import Settings
from harness_retro.redaction.redactor import Redactor
from harness_retro.watchdog import clock, database
from harness_retro.watchdog.alerts import Outbox
from harness_retro.watchdog.cycle import Cycle, Outcome
from harness_retro.watchdog.decide import Decisions, decide
from harness_retro.watchdog.ledger import HistoryRow, Ledger
from harness_retro.watchdog.machine import Machine
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.policy import read_policy
from harness_retro.watchdog.records import CycleMemo
from harness_retro.watchdog.reset import lift_limit, reset


class Watchdog:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.places, self.policy = Places(home), read_policy(home, settings)
        self.redact, self._machine = Redactor(self.policy.secret_patterns), Machine(self.places, self.policy)

    def tick(self) -> Outcome | None:
        """None if another cycle is running. Waiting for it would double the starts of these two minutes."""
        self.places.create()
        try:
            turn = FileLock(self.places.lock, mode=0o600).acquire(blocking=False)
        except Timeout:
            return None
        with turn:
            try:
                return self._carry_out()
            except database.DamagedError:
                self._set_aside()
                return self._carry_out()

    def rehearse(self) -> Outcome:
        """A dry run of `tick`."""
        with self._ledger() as ledger:
            return Cycle(self._machine, ledger, self.policy, *clock.read_clocks()).rehearse()

    def outlook(self, now: float) -> Decisions:
        """What a cycle would decide now if it were in no grace period."""
        with self._ledger() as ledger:
            return decide(
                self._machine.look(), ledger.memos(), ledger.note(CycleMemo), now, self.policy, is_grace=False
            )

    def history(self, limit: int) -> list[HistoryRow]:
        with self._ledger() as ledger:
            return ledger.history(limit)

    def outbox(self) -> Outbox:
        with self._ledger() as ledger:
            return ledger.note(Outbox)

    def reset(self, id_prefix: str) -> str:
        with self._between_cycles() as ledger:
            return reset(id_prefix, self._machine, ledger, self.policy, clock.read_clocks()[0])

    def lift_limit(self) -> bool:
        with self._between_cycles() as ledger:
            return lift_limit(self._machine, ledger, self.policy, clock.read_clocks()[0])

    @contextmanager
    def _between_cycles(self) -> Iterator[Ledger]:
        self.places.create()
        with locked(self.places.lock, "Waiting for the cycle that is running."), self._ledger(to_write=True) as ledger:
            yield ledger

    def _carry_out(self) -> Outcome:
        with self._ledger(to_write=True) as ledger:
            return Cycle(self._machine, ledger, self.policy, *clock.read_clocks()).carry_out()

    @contextmanager
    def _ledger(self, to_write: bool = False) -> Iterator[Ledger]:
        with (database.writing if to_write else database.reading)(self.places.database) as connection:
            yield Ledger(connection, self.redact)

    def _set_aside(self) -> None:
        aside = move_aside(self.places.database)
        warn(f"the watchdog's history was damaged and is set aside as {aside}; a new one begins.")
