"""A seeded week of eight sessions under the real cycle. The machine, the clients and the account are modelled.

What a start may and must do is judged here from the model's own facts, never from what the watchdog remembers.
"""

import math
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.watchdog import database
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
WINDOW, CALLS_IN_A_WINDOW = 5 * HOUR, 700
DEFAULTS = load_graph().pipeline.rules


class KilledError(Exception):
    pass


@dataclass
class Session:
    name: str
    # It stays open, waits out a limit and goes on by itself.
    is_interactive: bool
    # When it next acts, in time awake. Never, while its work is stalled.
    due: float
    calls_left: int = 0
    is_alive: bool = False
    beat: dict = field(default_factory=dict)
    run: Run | None = None
    backoff: Backoff = field(default_factory=Backoff)
    # The model's own facts about its stall.
    needs_owner: bool = False
    backoff_ends: float = 0
    is_unproven: bool = False
    was_limited: bool = False
    passed_over: int = 0
    seconds_idle: float = 0

    @property
    def is_stalled(self):
        return self.due == math.inf


class Week:
    def __init__(self, seed, reads_resets=True, **settings):
        self.chance, self.reads_resets = random.Random(seed), reads_resets
        self.policy = read_policy(Path("/"), Settings(DEFAULTS | {"watchdog": DEFAULTS["watchdog"] | settings}))
        self.sessions = {f"s{it}": Session(f"s{it}", it == 0, self.chance.uniform(0, HOUR)) for it in range(8)}
        self.awake, self.slept = 0.0, 0.0
        self.window_ends, self.calls, self.known_limit = 0, 0, 0
        # Drawn first, so that both rules meet the same nights and outages.
        starts = [MONDAY + (day + self.chance.random()) * DAY for day in range(7)]
        self.outages = [(start, start + self.chance.uniform(2, 15) * MINUTE) for start in starts]
        self.sleeps = [
            (MONDAY + day * DAY + self.chance.uniform(10, 16) * HOUR, self.chance.uniform(0.2, 8) * HOUR)
            for day in range(7)
        ]
        self.counts, self.violations, self.recoveries, self.most_passed_over = Counter(), [], [], 0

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
        usable_from = max(before, outage_ends, self.window_ends if self.calls >= CALLS_IN_A_WINDOW else 0)
        for session in self.sessions.values():
            if session.is_stalled:
                session.seconds_idle += max(self.now - usable_from, 0)

    def _act(self, session):
        if not session.is_alive or not session.calls_left:
            # The owner gives it new work, or mends its sign-in and resumes it by hand.
            if session.needs_owner:
                reset(session.name, self, self.ledger, self.policy, self.now)
                session.backoff_ends = 0
            session.is_alive, session.needs_owner = True, False
            session.calls_left = session.calls_left or self.chance.randint(60, 600)
            self._beat(session, "SessionStart", "UserPromptSubmit")
        if self.now >= self.window_ends:
            self.window_ends, self.calls = self.now // 600 * 600 + WINDOW, 0
        luck = 1 if session.is_interactive else self.chance.random()
        if self.calls >= CALLS_IN_A_WINDOW:
            self._meet_limit(session)
        elif any(start <= self.now < end for start, end in self.outages):
            self._fail(session, "overloaded", "API Error: 529", again_in=10 * MINUTE)
        elif luck < 0.002:
            self.counts["crashes"] += 1
            self._exit(session, -9)
        elif luck < 0.0022:
            self._fail(session, "authentication_failed", "Login expired")
            session.needs_owner, session.due = True, self.awake + 3 * HOUR
        else:
            self._work(session, hangs=luck < 0.0025)

    def _work(self, session, hangs):
        if session.is_unproven:
            self.recoveries.append((session.was_limited, session.seconds_idle))
        session.is_unproven, session.was_limited, session.seconds_idle = False, False, 0
        self.calls, session.calls_left = self.calls + 1, session.calls_left - 1
        self._beat(session, "PostToolUse")
        session.due = self.awake + (HOUR if hangs else min(self.chance.expovariate(1 / 90), 10 * MINUTE))
        if not session.calls_left:
            self._beat(session, "Stop")
            if not session.is_interactive:
                self._exit(session, 0)
            session.due = self.awake + self.chance.uniform(0.5, 6) * HOUR

    def _meet_limit(self, session):
        self.counts["limits"] += self.known_limit != self.window_ends
        self.known_limit, session.was_limited = self.window_ends, True
        clock = f"{datetime.fromtimestamp(self.window_ends, ZoneInfo('Europe/Brussels')):%I:%M%p}".lstrip("0").lower()
        text = f"You've hit your session limit · resets {clock} (Europe/Brussels)"
        self._fail(session, "rate_limit", text, again_in=self.window_ends - self.now + 1)

    def _fail(self, session, error, text, again_in=None):
        failure = read_failure(error, text if self.reads_resets else "", self.now)
        self._beat(session, "StopFailure", failure=failure)
        if session.is_interactive:
            session.due = self.awake + again_in
        else:
            self._beat(session, "SessionEnd", reason="other")
            self._exit(session, 1)

    def _exit(self, session, exit_code):
        self.counts["wasted starts"] += session.is_unproven
        session.is_alive, session.is_unproven, session.due = False, False, math.inf
        if session.run and not session.run.ended_at:
            session.run = replace(session.run, ended_at=self.now, exit_code=exit_code)
            if exit_code and self.now - int(session.run.started_at) < 180:
                session.backoff_ends = int(self.now) + 1800

    def _beat(self, session, *events, **fields):
        for name in events:
            session.beat = advance(session.beat, {"hook_event_name": name, "cwd": "/p", **fields}, None, self.now)

    def _cycle(self, is_grace):
        self.in_cycle = Counter()
        with suppress(KilledError):
            Cycle(self, self.ledger, self.policy, self.now, self.awake).carry_out()
        for what, most in (("starts", 3), ("alerts", 1)):
            self._require(self.in_cycle[what] <= most, f"too many {what}")
        self.counts += self.in_cycle
        for session in self.sessions.values():
            could_run = session.is_stalled and self.now >= max(self.known_limit, session.backoff_ends)
            is_turn_lost = not is_grace and not self.in_cycle["kills"]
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
        return [
            Seen(it.name, msgspec.convert(it.beat, Beat), life, it.run, it.backoff, is_opted_in=True, has_folder=True)
            for it in self.sessions.values()
            if it.beat and (life := Life.ALIVE if it.is_alive else Life.GONE)
        ]

    def write_backoff(self, session, backoff):
        self.sessions[session].backoff = backoff

    def start(self, seen, run):
        self._maybe_killed()
        session = self.sessions[seen.session]
        self._require(not session.is_alive, "double start")
        self._require(session.calls_left and not session.needs_owner, "start of work that a retry cannot help")
        self._require(self.now >= session.backoff_ends, "start inside a backoff")
        self._require(self.now >= self.known_limit, "start inside a known limit")
        self.in_cycle["starts"] += 1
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
