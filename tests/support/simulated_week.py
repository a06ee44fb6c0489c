"""A seeded week of ten sessions under the real cycle. The machine, the clients and the account are modelled.

What a start may and must do is judged here from the model's own facts, never from what the watchdog remembers.
"""

import math
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.transcripts.ending import Ending
from harness_retro.watchdog import background, database, unheard
from harness_retro.watchdog.cycle import Cycle
from harness_retro.watchdog.events import advance
from harness_retro.watchdog.failures import read_failure
from harness_retro.watchdog.ledger import Ledger
from harness_retro.watchdog.policy import read_policy
from harness_retro.watchdog.records import Backoff, Beat, Life, Run, Seen
from harness_retro.watchdog.reset import reset

MINUTE, HOUR, DAY = 60, 3600, 86400
# The clocks of the limit texts go back during this week.
MONDAY = datetime(2026, 10, 20, 7, tzinfo=UTC).timestamp()
WINDOW = 5 * HOUR
# The calls in a window, by the name of the limit.
ALLOWANCE = {"session": 700, "Opus": 220}
OUTAGES = [("overloaded", "API Error: 529"), ("billing_error", "spend limit unavailable")]
NEED_THE_OWNER = [
    ("authentication_failed", "Login expired"),
    ("account_on_hold", ""),
    ("cloud_credential_error", ""),
    ("rate_limit", "You've hit your team's shared budget"),
]
BEYOND_A_RETRY = "work that a retry cannot help"
DEFAULTS = load_graph().pipeline.rules


class KilledError(Exception):
    pass


@dataclass
class Session:
    name: str
    # An `interactive` one stays open, waits out a limit and goes on by itself. The client's supervisor restarts a
    # `background` one after a crash. The rest are `headless`.
    kind: str
    model: str
    # When it next acts, in time awake. Never, while its work is stalled.
    due: float
    calls_left: int = 0
    is_alive: bool = False
    # What it does when it is next due, in place of a call.
    next_act: object = None
    beat: dict = field(default_factory=dict)
    ending: Ending | None = None
    run: Run | None = None
    backoff: Backoff = field(default_factory=Backoff)
    # The model's own facts about its stall. The first is why the watchdog must keep off, if it must.
    keep_off: str = ""
    backoff_ends: float = 0
    is_unproven: bool = False
    was_limited: bool = False
    passed_over: int = 0
    seconds_idle: float = 0

    @property
    def is_stalled(self):
        return self.due == math.inf and not self.keep_off

    @property
    def is_redelegated(self):
        return bool(self.run and not self.run.ended_at)

    @property
    def is_in_background(self):
        return self.kind == "background" and not self.is_redelegated

    @property
    def limits(self):
        return ("session", "Opus") if "opus" in self.model else ("session",)


class Week:
    def __init__(self, seed, reads_resets=True, **settings):
        self.chance, self.reads_resets = random.Random(seed), reads_resets
        self.policy = read_policy(Path("/"), Settings(DEFAULTS | {"watchdog": DEFAULTS["watchdog"] | settings}))
        self.sessions = {
            f"s{it}": Session(
                f"s{it}", kind, ("claude-sonnet-5", "claude-opus-5")[it % 2], self.chance.uniform(0, HOUR)
            )
            for it, kind in enumerate(["interactive", *["headless"] * 6, "background", "background"])
        }
        self.awake, self.slept = 0.0, 0.0
        self.window_ends, self.calls, self.known_limits = 0, Counter(), Counter()
        # Drawn first, so that both rules meet the same nights and outages.
        starts = [MONDAY + (day + self.chance.random()) * DAY for day in range(7)]
        self.outages = [(start, start + self.chance.uniform(2, 15) * MINUTE) for start in starts]
        self.sleeps = [
            (MONDAY + day * DAY + self.chance.uniform(10, 16) * HOUR, self.chance.uniform(0.2, 8) * HOUR)
            for day in range(7)
        ]
        self.counts, self.violations, self.recoveries, self.most_passed_over = Counter(), [], [], 0
        died = advance({}, {"hook_event_name": "PreToolUse", "cwd": "/p"}, None, MONDAY - 90 * DAY)
        self.sessions["old"] = Session("old", "headless", "", math.inf, 60, beat=died, keep_off="a session too old")

    @property
    def now(self):
        return MONDAY + self.awake + self.slept

    def live(self):
        with database.writing(None) as sql:
            self.ledger = Ledger(sql, str)
            while self.now < MONDAY + 7 * DAY:
                self._pass(self.chance.uniform(120, 121))
                if has_slept := bool(self.sleeps and self.sleeps[0][0] < self.now):
                    self.slept += self.sleeps.pop(0)[1]
                self._cycle(has_slept)
            self.counts.update(row.action for row in self.ledger.history(10**6))
        return self

    def _pass(self, seconds):
        end = self.awake + seconds
        while (session := min(self.sessions.values(), key=lambda it: it.due)).due <= end:
            self._move_to(session.due)
            self._act(session)
        self._move_to(end)

    def _move_to(self, awake):
        before, self.awake = self.now, awake
        outage_ends = max((end for start, end in self.outages if start <= self.now), default=0)
        for session in self.sessions.values():
            if session.is_stalled:
                usable_from = max(before, outage_ends, self.window_ends if self._limit_on(session) else 0)
                session.seconds_idle += max(self.now - usable_from, 0)

    def _limit_on(self, session):
        return next((name for name in session.limits if self.calls[name] >= ALLOWANCE[name]), None)

    def _act(self, session):
        if act := session.next_act:
            session.next_act = None
            act(session)
            return
        if session.keep_off or not session.is_alive:
            self._take_up(session)
        elif session.is_unproven:
            self._beat(session, "SessionStart", "UserPromptSubmit")
        if self.now >= self.window_ends:
            self.window_ends, self.calls = self.now // 600 * 600 + WINDOW, Counter()
        if limit := self._limit_on(session):
            self._meet_limit(session, limit)
        elif any(start <= self.now < end for start, end in self.outages):
            error, text = self.chance.choice(OUTAGES)
            self.counts[f"outage: {text}"] += 1
            self._fail(session, error, text, again_in=10 * MINUTE)
        else:
            self._draw_act(session)(session)

    def _draw_act(self, session):
        # The chance of each, in 10,000 calls.
        accidents = {
            self._crash: 20,
            self._need_the_owner: 4,
            self._hang: 3,
            self._crash_after_a_subagent_asked: 3,
            self._crash_while_subagents_work: 3,
            self._close_during_a_dialog: 3,
            self._stop_in_the_background: 60 * session.is_in_background,
        }
        if session.kind == "interactive":
            return self._work
        return self.chance.choices([*accidents, self._work], [*accidents.values(), 10_000 - sum(accidents.values())])[0]

    def _take_up(self, session):
        """The owner gives it new work or resumes it by hand, or the client's supervisor restarts it."""
        if session.keep_off == BEYOND_A_RETRY:
            if self.chance.random() < 0.3:
                reset(session.name, self, self.ledger, self.policy, self.now)
                session.backoff_ends = 0
            else:
                self.counts["escalations that work ended"] += 1
                self._beat(session, "PostToolUse")
        session.is_alive, session.keep_off = True, ""
        session.calls_left = session.calls_left or self.chance.randint(60, 600)
        self._beat(session, "SessionStart", "UserPromptSubmit", model=session.model)

    def _work(self, session):
        if session.is_unproven:
            self.recoveries.append((session.was_limited, session.seconds_idle))
        session.is_unproven, session.was_limited, session.seconds_idle = False, False, 0
        self.calls.update(session.limits)
        session.calls_left -= 1
        self._beat(session, "PostToolUse")
        session.due = self.awake + min(self.chance.expovariate(1 / 90), 10 * MINUTE)
        if not session.calls_left:
            self._finish(session)

    def _finish(self, session):
        if self.chance.random() < 0.2:
            self.counts["finished on a full disk"] += 1
            session.ending = Ending("answer", self.now + 0.5)
        else:
            self._beat(session, "Stop")
        if session.kind != "interactive":
            self._exit(session, 0)
        self._leave_alone(session, "finished work", self.chance.uniform(0.5, 6) * HOUR)

    def _leave_alone(self, session, why, seconds):
        session.keep_off, session.due = why, self.awake + seconds

    def _hang(self, session):
        self._work(session)
        session.due = max(session.due, self.awake + HOUR)

    def _crash(self, session):
        self.counts["crashes"] += 1
        is_supervised = session.is_in_background
        self._exit(session, -9)
        if is_supervised:
            self.counts["restarts by the client"] += 1
            self._leave_alone(session, "what the client restarts", self.chance.uniform(1, 5) * MINUTE)

    def _crash_after_a_subagent_asked(self, session):
        self.counts["questions of subagents"] += 1
        self._beat(session, "PermissionRequest", agent_id="a1")
        self._beat(session, "PostToolUse")
        self._crash(session)

    def _crash_while_subagents_work(self, session):
        self.counts["stops for background work"] += 1
        self._beat(session, "Stop", background_tasks=[{"id": "a2", "type": "subagent"}])
        session.next_act, session.due = self._crash, self.awake + 5 * MINUTE

    def _close_during_a_dialog(self, session):
        self.counts["closed dialogs"] += 1
        self._beat(session, "Notification", notification_type="elicitation_dialog")
        self._close(session)

    def _stop_in_the_background(self, session):
        self.counts["stops by the owner"] += 1
        self._close(session)

    def _close(self, session):
        self._end(session, 0)
        self._leave_alone(session, "what the owner closed", HOUR)

    def _need_the_owner(self, session):
        self.counts["failures that need the owner"] += 1
        self._fail(session, *self.chance.choice(NEED_THE_OWNER))
        session.next_act = None
        self._leave_alone(session, BEYOND_A_RETRY, 3 * HOUR)

    def _meet_limit(self, session, name):
        is_new = self.known_limits[name] != self.window_ends
        self.counts.update({"limits": is_new, f"{name} limits": is_new})
        self.known_limits[name], session.was_limited = self.window_ends, True
        clock = f"{datetime.fromtimestamp(self.window_ends, ZoneInfo('Europe/Brussels')):%I:%M%p}".lstrip("0").lower()
        text = f"You've hit your {name} limit · resets {clock} (Europe/Brussels)"
        self._fail(session, "rate_limit", text, again_in=self.window_ends - self.now + 1)
        if session.kind == "interactive":
            session.next_act = self._go_on_by_itself

    def _go_on_by_itself(self, session):
        self.counts["resumed by the client"] += 1
        self._beat(session, "Notification", notification_type="quota_auto_resume_fired")

    def _fail(self, session, error, text, again_in=None):
        is_hidden = "resets" in text and not self.reads_resets
        self._beat(session, "StopFailure", failure=read_failure(error, "" if is_hidden else text, self.now))
        if session.kind == "interactive":
            session.due = self.awake + again_in
        elif session.is_in_background:
            # The supervisor ends a process that has been idle for an hour.
            session.next_act, session.due = partial(self._end, exit_code=0), self.awake + HOUR
        else:
            self._end(session, 1)

    def _end(self, session, exit_code):
        self._beat(session, "SessionEnd", reason="other")
        self._exit(session, exit_code)

    def _exit(self, session, exit_code):
        self.counts["wasted starts"] += session.is_unproven
        session.is_alive, session.is_unproven, session.due = False, False, math.inf
        if session.is_redelegated:
            session.run = replace(session.run, ended_at=self.now, exit_code=exit_code)
            if exit_code and self.now - int(session.run.started_at) < 180:
                session.backoff_ends = int(self.now) + 1800

    def _beat(self, session, *events, **fields):
        # Any folder that exists will do for a job's.
        fields |= {"cwd": "/p", "job_dir": str(Path(__file__).parent) if session.is_in_background else ""}
        for name in events:
            session.beat = advance(session.beat, {"hook_event_name": name, **fields}, None, self.now)

    def _known_limit_ends(self, session):
        return max(self.known_limits[name] for name in session.limits)

    def _cycle(self, is_grace):
        self.in_cycle = Counter()
        with suppress(KilledError):
            Cycle(self, self.ledger, self.policy, self.now, self.awake).carry_out()
        for what, most in (("starts", 3), ("alerts", 1)):
            self._require(self.in_cycle[what] <= most, f"too many {what}")
        self.counts += self.in_cycle
        is_turn_lost, memos = not is_grace and not self.in_cycle["kills"], self.ledger.memos()
        for session in self.sessions.values():
            if is_turn_lost and session.keep_off == BEYOND_A_RETRY:
                self._require(memos[session.name].escalation, "no escalation")
            could_run = session.is_stalled and self.now >= max(self._known_limit_ends(session), session.backoff_ends)
            session.passed_over = session.passed_over + is_turn_lost if could_run else 0
            self.most_passed_over = max(self.most_passed_over, session.passed_over)

    def _require(self, condition, violation):
        if not condition:
            self.violations.append(violation)

    def _maybe_killed(self):
        if self.chance.random() < 0.02:
            self.in_cycle["kills"] += 1
            raise KilledError

    # What a cycle asks of the machine.

    def look(self):
        return [self._seen(it) for it in self.sessions.values() if it.beat]

    def _seen(self, session):
        beat = msgspec.convert(session.beat, Beat)
        return Seen(
            session.name,
            unheard.caught_up(beat, session.ending, ()) if session.ending else beat,
            Life.ALIVE if session.is_alive else Life.GONE,
            session.run,
            session.backoff,
            is_opted_in=True,
            has_folder=True,
            is_background=background.is_background(session.name, beat),
            was_stopped=not session.is_alive and bool(beat.job_dir) and background.was_stopped(beat),
            model=beat.model,
        )

    def write_backoff(self, session, backoff):
        self.sessions[session].backoff = backoff

    def start(self, seen, run):
        self._maybe_killed()
        session = self.sessions[seen.session]
        self._require(not session.is_alive, "double start")
        self._require(not session.keep_off, f"start of {session.keep_off}")
        self._require(self.now >= session.backoff_ends, "start inside a backoff")
        self._require(self.now >= self._known_limit_ends(session), "start inside a known limit")
        self.in_cycle.update({"starts": 1, "starts inside another model's limit": self.now < self.known_limits["Opus"]})
        session.run, session.is_alive, session.is_unproven = run, True, True
        session.due = self.awake + self.chance.uniform(3, 20)
        self._maybe_killed()
        return run

    def alert(self, _text, _now):
        self.in_cycle["alerts"] += 1

    def prune(self, _spared, _now):
        pass


def fixed_rule_week(seed):
    """The same watchdog, blind to reset times and never giving up: a rapid refail waits 30 minutes."""
    return Week(seed, reads_resets=False, max_attempts=10**6).live()
