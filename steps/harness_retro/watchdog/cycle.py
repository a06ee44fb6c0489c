"""One cycle: looks at the sessions, has them decided, and carries the decisions out."""

import time
from dataclasses import dataclass, field

from msgspec.structs import replace

from harness_retro.core.errors import BadInputError
from harness_retro.watchdog.alerts import Outbox
from harness_retro.watchdog.clock import DAY, begin_cycle, is_grace
from harness_retro.watchdog.decide import Decisions, decide
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.ledger import Ledger
from harness_retro.watchdog.machine import Machine
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.records import CycleMemo, Life, Run
from harness_retro.watchdog.telegram import NotSentError


@dataclass
class Outcome:
    is_grace: bool
    decisions: list[Decision] = field(default_factory=list)
    alert: str = ""
    # Why the alert did not go out, if it did not. It is kept for a later cycle.
    unsent: str = ""


class Cycle:
    def __init__(self, machine: Machine, ledger: Ledger, policy: Policy, now: float, steady: float) -> None:
        self._machine, self._ledger, self._now, self._began = machine, ledger, now, time.monotonic()
        self._keep_seconds = policy.keep_days * DAY
        cycle_memo, self._memos = begin_cycle(ledger.note(CycleMemo), now, steady), ledger.memos()
        self._is_grace = is_grace(cycle_memo)
        self._decided: Decisions = decide(machine.look(), self._memos, cycle_memo, now, policy, self._is_grace)

    def rehearse(self) -> Outcome:
        """What `carry_out` would do if every start went well."""
        decisions = [
            *self._decided.per_session,
            *(_after_start(it, it.start) for it in self._decided.per_session if it.start),
        ]
        return Outcome(self._is_grace, decisions, self._ledger.note(Outbox).with_news(decisions).text())

    def carry_out(self) -> Outcome:
        decisions = self._decided.per_session
        outcome = Outcome(self._is_grace, list(decisions))
        self._keep(decisions, self._decided.cycle_memo)
        for decision in decisions:
            if decision.start and (started := self._start(decision, decision.start)):
                self._keep([started])
                outcome.decisions.append(started)
        self._alert(outcome)
        if not self._is_grace:
            self._machine.prune({it.seen.session for it in decisions if self._is_needed(it)}, self._now)
        self._ledger.close_cycle(self._now, forgotten=self._memos.keys() - {it.seen.session for it in decisions})
        return outcome

    def _is_needed(self, decision: Decision) -> bool:
        """One that was reported stays for as long as a new one, so that the owner can look it up and reset it."""
        is_news = decision.memo.reported_at > self._now - self._keep_seconds
        return decision.is_due or decision.seen.life is Life.ALIVE or is_news

    def _keep(self, decisions: list[Decision], *notes: CycleMemo) -> None:
        """Files before the ledger: if we are killed in between, the next cycle decides the same and records it."""
        for decision in decisions:
            try:
                if decision.backoff:
                    self._machine.write_backoff(decision.seen.session, decision.backoff)
            except (OSError, BadInputError) as error:
                _add_error_once(decision, f"its backoff could not be written: {error}")
        self._ledger.keep(decisions, *notes)

    def _start(self, decision: Decision, run: Run) -> Decision | None:
        try:
            started = self._machine.start(decision.seen, run)
        except (OSError, BadInputError) as error:
            failed = _after_start(decision, None)
            _add_error_once(failed, f"its run could not be recorded, so it was not started: {error}")
            return failed
        return _after_start(decision, started) if started else None

    def _alert(self, outcome: Outcome) -> None:
        outbox = self._ledger.note(Outbox)
        outcome.alert = outbox.text()
        if outcome.alert and outbox.is_paused(self._now):
            outcome.unsent = "Telegram has asked for a pause"
        elif outcome.alert:
            try:
                self._machine.alert(outcome.alert, self._now)
                outbox = Outbox()
            except NotSentError as error:
                # The pause counts from the refusal, which may have come well into the cycle.
                pause = error.retry_after and error.retry_after + time.monotonic() - self._began
                outcome.unsent, outbox = str(error), replace(outbox, paused_at=self._now, pause=pause)
            self._ledger.keep([], outbox)


def _after_start(decision: Decision, run: Run | None) -> Decision:
    """A second decision on the session, which holds only what came of starting it."""
    after = Decision(decision.seen, decision.memo, decision.situation, decision.now)
    if run:
        after.note_start(run)
    return after


def _add_error_once(decision: Decision, fault: str) -> None:
    if decision.is_first_time(fault.partition(":")[0]):
        decision.add_event("error", fault, part="stalled")
