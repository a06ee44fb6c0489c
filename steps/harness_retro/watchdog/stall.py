"""Decides about one stalled session, with no input or output. Nothing else allows a start."""

from msgspec.structs import replace

from harness_retro.core.text import local_time
from harness_retro.watchdog.clock import DAY, Clock
from harness_retro.watchdog.decision import Action, Decision
from harness_retro.watchdog.limits import limit_on
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.records import Backoff, Beat, CycleMemo, Life, Run
from harness_retro.watchdog.situation import State, stall_id


class StallHandler:
    def __init__(self, decision: Decision, beat: Beat, clock: Clock, cycle_memo: CycleMemo, policy: Policy) -> None:
        self._decision, self._beat, self._clock, self._policy = decision, beat, clock, policy
        self._seen, self._situation = decision.seen, decision.situation
        self._limit_ends, self._limit_name = limit_on(self._seen, cycle_memo)
        self._lifted_at = cycle_memo.lifted_at
        self._stall_id = stall_id(beat, self._seen.run)
        self._was_reset = decision.memo.reset_stall == self._stall_id
        self._backoff = decision.backoff or self._seen.backoff
        # A *rapid refail* is a run that fails soon after its start. It is timed by the failure, not by this cycle.
        lasted = self._situation.since - self._backoff.redelegated_at
        has_failed = self._situation.state is not State.SILENT and not self._situation.needs_owner
        self._is_rapid = has_failed and 0 <= lasted < policy.rapid_refail_window

    def decide(self) -> None:
        decision, situation, attempts = self._decision, self._situation, self._attempts()
        self._note_stall()
        if decision.memo.escalation:
            self._remind_of_escalation()
        elif situation.needs_owner and not self._was_reset:
            self._escalate(situation.why)
        elif self._seen.life is not Life.GONE:
            self._leave_to_its_process()
        elif situation.is_supervised:
            self._leave_to_the_supervisor()
        elif not self._seen.has_folder:
            self._report("its folder is gone", is_error=True)
        elif not self._seen.is_opted_in:
            self._report("its folder is not in watchdog.folders")
        elif self._is_too_old():
            self._report("it is older than watchdog.max_age_days")
            decision.next += f"; `harness-retro watchdog reset {self._seen.session}` starts it all the same"
        elif attempts >= self._policy.max_attempts:
            self._escalate(f"{situation.why}; no progress after attempt {attempts}")
        else:
            decision.is_due, decision.next = True, "redelegate"
            if not self._is_held():
                decision.start = Run(decision.now, attempts + 1, situation.why, self._beat.at, self._beat.worked_at)

    def _attempts(self) -> int:
        """Redelegations since the last progress. A tool call or two before a rapid refail is no progress."""
        run = self._seen.run
        if not run or run.started_at == self._decision.memo.reset_run:
            return 0
        return 0 if self._beat.worked_at != run.worked_at and not self._is_rapid else run.attempt

    def _is_too_old(self) -> bool:
        """Counted from its last sign of life, or from the end of a limit or backoff that it had to wait for."""
        memo, run = self._decision.memo, self._seen.run
        since = max(self._beat.at, run.started_at if run else 0, self._own_limit_ends(), memo.held_until)
        return not self._was_reset and self._decision.now - since > self._policy.max_age_days * DAY

    def _note_stall(self) -> None:
        """Records a stall that is new, and begins the backoff after a rapid refail."""
        decision, situation, backoff = self._decision, self._situation, self._backoff
        decision.memo = replace(decision.memo, stall=self._stall_id)
        if decision.is_first_time("stall"):
            decision.is_new_stall = True
            ends = self._own_limit_ends()
            if situation.failure and situation.failure.resets_at and situation.since <= self._lifted_at:
                ends = min(ends, self._lifted_at)
            decision.wait = (situation.since, ends) if ends > situation.since else None
        if situation.is_bad_exit and decision.is_first_time("exit"):
            decision.add_event("error", f"{situation.why}; see {self._seen.session}.log")
        latest = int(decision.now) + self._policy.backoff_duration
        if self._is_rapid and backoff.ends_at <= backoff.redelegated_at:
            backoff = Backoff(backoff.redelegated_at, int(situation.since) + self._policy.backoff_duration)
        if backoff.ends_at > latest:
            # The clock has jumped back.
            backoff = Backoff(min(backoff.redelegated_at, latest - 1), latest)
        if backoff != self._backoff:
            self._backoff = decision.backoff = backoff
        if self._is_rapid and decision.is_first_time("rapid"):
            lasted = situation.since - backoff.redelegated_at
            decision.add_event("rapid_refail", f"{situation.why}, {lasted:.0f} s after its redelegation")

    def _own_limit_ends(self) -> float:
        """When the limit that this session met ends, or 0. With no reset time, the wait doubles with each attempt."""
        failure = self._situation.failure
        if not failure or failure.kind != "limit" or self._was_reset or self._clock.is_ahead(failure.at):
            return 0
        return failure.resets_at or failure.at + (self._policy.backoff_duration << min(self._attempts(), 4))

    def _is_held(self) -> bool:
        """Whether a usage limit or a backoff puts the start off. Also records that, and until when."""
        decision, failure = self._decision, self._situation.failure
        ends, why = max(
            (self._limit_ends, f"when the {self._limit_name} resets"),
            (self._own_limit_ends() if failure and not failure.resets_at else 0, "in case its limit is over by then"),
            (self._backoff.ends_at, "when the backoff ends"),
        )
        if decision.now < self._limit_ends and decision.is_first_time(f"wait {self._limit_ends}"):
            decision.wait = (decision.wait[0] if decision.wait else decision.now, self._limit_ends)
        if decision.now < ends:
            decision.memo = replace(decision.memo, held_until=ends)
            decision.next = f"redelegate at {local_time(ends)}, {why}"
            if decision.is_first_time(f"hold {ends}"):
                decision.add_event("backoff", f"{self._situation.why}; skipped until {local_time(ends)}, {why}")
        return decision.now < ends

    def _leave_to_its_process(self) -> None:
        """An interactive client waits out a limit and goes on by itself. A second run would share its transcript."""
        process = "its process is alive" if self._seen.life is Life.ALIVE else "its process cannot be checked"
        due = max(self._situation.since, self._own_limit_ends())
        self._decision.next = f"nothing: {process}"
        if self._situation.state is State.SILENT:
            self._report(process, detail=self._situation.why)
        elif self._beat.has_given_up:
            self._report("Claude Code will not go on by itself, and waits for you in the open session")
        elif due > self._decision.now:
            self._decision.next = f"nothing: {process}, and may go on by itself at {local_time(due)}"
        elif self._clock.is_long_ago(due):
            self._report(process)

    def _leave_to_the_supervisor(self) -> None:
        self._decision.next = "nothing: Claude Code's supervisor restarts a background session"
        if self._clock.is_long_ago(self._situation.since):
            self._report("Claude Code's supervisor has not restarted it; look for it in `claude agents`")

    def _remind_of_escalation(self) -> None:
        """The owner tried it again and it stalled before any work, so they may believe that it runs."""
        since = self._situation.since
        if (
            self._seen.life is Life.GONE
            and since > self._decision.memo.escalated_at
            and not self._clock.is_ahead(since)
        ):
            self._tell("still escalated", "stalled", f"{self._situation.why}; it is still escalated")

    def _report(self, reason: str, is_error: bool = False, detail: str = "") -> None:
        self._decision.next = f"nothing: {reason}"
        self._tell(reason, "error" if is_error else "stalled", detail or f"{self._situation.why}; {reason}")

    def _tell(self, topic: str, action: Action, detail: str) -> None:
        decision = self._decision
        if decision.is_first_time(topic):
            decision.memo = replace(decision.memo, reported_at=decision.now)
            decision.add_event(action, detail, part="stalled")

    def _escalate(self, why: str) -> None:
        decision = self._decision
        decision.memo = replace(decision.memo, escalation=why, escalated_at=decision.now, reported_at=decision.now)
        decision.next = f"escalated: {why}"
        decision.add_event("escalation", why)
