"""The sessions and what happens next, in words, for `status` and the page."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from harness_retro.core.text import ago, counted, local_time, one_line
from harness_retro.watchdog.clock import CYCLE_SECONDS, DAY, read_clocks
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.hook_health import hook_warnings
from harness_retro.watchdog.limits import limit_name, limits_in_force
from harness_retro.watchdog.operations import Watchdog
from harness_retro.watchdog.situation import State


class Row(NamedTuple):
    session: str
    state: str
    since: str
    folder: str
    cause: str
    next: str


COLUMNS = tuple(name.capitalize() for name in Row._fields)


@dataclass(frozen=True)
class Overview:
    # What needs attention comes first.
    rows: list[Row]
    # What keeps the watchdog from doing its work, each with its remedy. Commands stand in backticks, in notes too.
    warnings: list[str]
    notes: list[str]


def overview_of(watchdog: Watchdog) -> Overview:
    now = read_clocks()[0]
    outlook = watchdog.outlook(now)
    current = [it for it in outlook.per_session if not _is_long_over(it, now)]
    current.sort(key=lambda it: (not it.memo.escalation, list(State).index(it.situation.state)))
    cycle_at, over = outlook.cycle_memo.cycle_at, len(outlook.per_session) - len(current)
    is_running = now - cycle_at <= 3 * CYCLE_SECONDS
    last_beat_at = max((it.seen.beat.at for it in outlook.per_session if it.seen.beat), default=0)
    warnings = [] if is_running else [_timer_warning(cycle_at, now)]
    warnings += hook_warnings(watchdog.places, last_beat_at, now)
    if watchdog.outbox().parts:
        warnings.append(f"An alert has not gone out yet; see {watchdog.places.alerts}.")
    notes = [f"The last cycle ran {ago(cycle_at, now)}."] if is_running else []
    notes += _notes_on_limits(limits_in_force(outlook.cycle_memo, now))
    if any(it.memo.escalation for it in current):
        notes.append("An escalation ends when you work in the session, or with `harness-retro watchdog reset SESSION`.")
    if over:
        notes.append(f"Not shown: {counted(over, 'session')} that ended more than a day ago.")
    warnings = [one_line(watchdog.redact(it)) for it in warnings] + notes_on_settings(watchdog)
    if not (watchdog.policy.folders or is_running or current or watchdog.places.hooked.exists()):
        # It is not in use, as by someone who serves only the bridge, so these are only steps to set it up.
        return Overview(rows=[], warnings=[], notes=warnings)
    return Overview([_row(it, watchdog) for it in current], warnings, notes)


def notes_on_settings(watchdog: Watchdog) -> list[str]:
    """Mistakes that would show only when a session dies. They are not refused: a drive may just be unmounted."""
    path = watchdog.places.home / "settings.yaml"
    if not watchdog.policy.folders:
        return [f"Nothing is redelegated until you list folders under watchdog.folders in {path}."]
    missing = [folder for folder in watchdog.policy.folders if not os.path.isdir(folder)]
    return [f"watchdog.folders names {one_line(folder)}, which is no folder; see {path}." for folder in missing]


def _row(decision: Decision, watchdog: Watchdog) -> Row:
    seen, situation = decision.seen, decision.situation
    texts = (seen.beat.folder if seen.beat else "", situation.why, decision.next)
    since = ago(situation.since, decision.now) if seen.beat else ""
    return Row(seen.session, situation.state.value, since, *(one_line(watchdog.redact(it)) for it in texts))


def _timer_warning(cycle_at: float, now: float) -> str:
    remedy = "Start the timer with `harness-retro watchdog install`, or keep `harness-retro watchdog run` going."
    if not cycle_at:
        return f"No cycle has run yet. {remedy}"
    stopped = f"The timer has stopped: the last cycle ran {ago(cycle_at, now)}, so nothing is restarted or reported."
    return f"{stopped} {remedy} If cycles fail, `harness-retro watchdog tick` shows why."


def _notes_on_limits(limits: dict[str, float]) -> list[str]:
    notes = [
        f"The {limit_name(family)} holds {'the sessions of that model' if family else 'all sessions'}"
        f" until {local_time(ends)}."
        for family, ends in limits.items()
    ]
    return [*notes, "If it is over sooner, say so with `harness-retro watchdog reset --limit`."] if notes else []


def _is_long_over(decision: Decision, now: float) -> bool:
    is_over = decision.situation.state in (State.FINISHED, State.LEFT) and not decision.memo.escalation
    return is_over and decision.situation.since < now - DAY
