"""What a cycle has decided about one session: what to do, what to store, and how to put it to the owner."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from harness_retro.watchdog.records import Backoff, Run, Seen, SessionMemo
from harness_retro.watchdog.situation import Situation

Action = Literal["redelegation", "escalation", "backoff", "rapid_refail", "deferred", "stalled", "error"]
_ALERTED = {"redelegation": "redelegated", "escalation": "escalated", "stalled": "stalled", "deferred": "deferred"}


@dataclass(frozen=True)
class Event:
    """A row of the history."""

    at: float
    action: Action
    detail: str
    # The part of the alert that names the session, if any.
    part: str | None


@dataclass
class Decision:
    seen: Seen
    memo: SessionMemo
    situation: Situation
    now: float
    # What happens next, in the words of `watchdog status`.
    next: str = "nothing"
    events: list[Event] = field(default_factory=list)
    # To be written to the session's file.
    backoff: Backoff | None = None
    # The run to start in this cycle.
    start: Run | None = None
    # It will be redelegated, now or later.
    is_due: bool = False
    is_new_stall: bool = False
    # The start and the expected end of a new wait for a usage limit.
    wait: tuple[float, float] | None = None
    # When an earlier wait really ended.
    wait_ended_at: float | None = None

    def add_event(self, action: Action, detail: str, part: str | None = None, at: float | None = None) -> None:
        self.events.append(Event(at or self.now, action, detail, part or _ALERTED.get(action)))

    def is_first_time(self, topic: str) -> bool:
        """True only the first time that the topic comes up in this stall, so that nothing is reported twice."""
        if topic in self.memo.told:
            return False
        self.memo = replace(self.memo, told=self.memo.told | {topic})
        return True

    def note_start(self, run: Run) -> None:
        """Records a start from the run's own file, so also one whose cycle was killed before it could record it."""
        self.memo = replace(self.memo, run_at=run.started_at)
        self.backoff = Backoff(int(run.started_at), 0)
        if run.fault:
            self.add_event("error", run.fault, part="stalled", at=run.started_at)
        else:
            self.add_event("redelegation", f"{run.why}; attempt {run.attempt}", at=run.started_at)
