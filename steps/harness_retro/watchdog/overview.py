"""The sessions and what happens next, in words, for `status` and the page."""

import os
from dataclasses import dataclass

from harness_retro.core.text import ago, counted, local_time, one_line
from harness_retro.watchdog.clock import CYCLE_SECONDS, read_clocks
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.operations import Watchdog
from harness_retro.watchdog.situation import State

COLUMNS = ("Session", "State", "Since", "Folder", "Next")
_RECENT = 86400


@dataclass(frozen=True)
class Overview:
    # In the order of COLUMNS. What needs attention comes first.
    rows: list[tuple[str, ...]]
    notes: list[str]


def overview_of(watchdog: Watchdog) -> Overview:
    now = read_clocks()[0]
    outlook = watchdog.outlook(now)
    current = [it for it in outlook.per_session if not _is_long_over(it, now)]
    current.sort(key=lambda it: (not it.memo.escalation, list(State).index(it.situation.state)))
    rows: list[tuple[str, ...]] = [
        (
            it.seen.session,
            it.situation.state.value,
            ago(it.situation.since, now) if it.seen.beat else "",
            one_line(watchdog.redact(it.seen.beat.folder)) if it.seen.beat else "",
            one_line(watchdog.redact(it.next)),
        )
        for it in current
    ]
    cycle_at, limit_ends = outlook.cycle_memo.cycle_at, outlook.cycle_memo.limit_ends
    over = len(outlook.per_session) - len(rows)
    notes = [
        (True, f"The last cycle ran {ago(cycle_at, now)}." if cycle_at else "No cycle has run yet."),
        (now - cycle_at > 3 * CYCLE_SECONDS, "Start the timer with `harness-retro watchdog install`."),
        (limit_ends > now, f"A usage limit holds all sessions until {local_time(limit_ends)}."),
        (limit_ends > now, "If it is over sooner, say so with `harness-retro watchdog reset --limit`."),
        (bool(watchdog.outbox().parts), f"An alert has not gone out yet; see {watchdog.places.alerts}."),
        (any(it.memo.escalation for it in current), "`harness-retro watchdog reset SESSION` ends an escalation."),
        (over > 0, f"Not shown: {counted(over, 'session')} that ended more than a day ago."),
    ]
    return Overview(rows, [*(note for applies, note in notes if applies), *notes_on_settings(watchdog)])


def notes_on_settings(watchdog: Watchdog) -> list[str]:
    """Mistakes that would show only when a session dies. They are not refused: a drive may just be unmounted."""
    path = watchdog.places.home / "settings.yaml"
    if not watchdog.policy.folders:
        return [f"Nothing is redelegated until you list folders under watchdog.folders in {path}."]
    missing = [folder for folder in watchdog.policy.folders if not os.path.isdir(folder)]
    return [f"watchdog.folders names {one_line(folder)}, which is no folder; see {path}." for folder in missing]


def _is_long_over(decision: Decision, now: float) -> bool:
    is_over = decision.situation.state in (State.FINISHED, State.LEFT) and not decision.memo.escalation
    return is_over and decision.situation.since < now - _RECENT
