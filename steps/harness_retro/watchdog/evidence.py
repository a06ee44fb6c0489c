"""What the watchdog saw of one project in one period. Every retro imports this, so it must stay quick to import."""

import sqlite3
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct

from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.watchdog.database import QUARTER, moment_at, reading
from harness_retro.watchdog.places import Places


class Stall(Struct, frozen=True):
    session: str
    # When the work stopped, as `YYYY-MM-DDTHH:MM:SS.mmmZ`.
    at: str
    # Redacted.
    detail: str


class Evidence(Struct, frozen=True):
    # Each time that a session failed, died or fell silent, oldest first.
    stalls: list[Stall]
    redelegations: int
    escalations: int
    # Time in which at least one of the project's sessions waited for a usage limit, counted up to its reset.
    seconds_lost_to_limits: int


def evidence_of(home: Path, project: Project, period: Period) -> Evidence | None:
    """None where no cycle ran in the period. It changes only when something happens, not with the clock."""
    if not (path := Places(home).database).exists():
        return None
    bounds, holds = (period.start.timestamp(), period.end.timestamp()), cache(project.holds)
    with reading(path) as sql:
        query = "select 1 from watched where quarter >= ? and quarter < ? limit 1"
        if not sql.execute(query, [bound // QUARTER for bound in bounds]).fetchone():
            return None
        stalls = sql.execute("select * from stalls where at >= ? and at < ? order by at, session", bounds)
        waits = sql.execute("select folder, began, ended from waits where ended > ? and began < ?", bounds)
        return Evidence(
            [Stall(session, moment_at(at), detail) for at, session, folder, detail in stalls if holds(folder)],
            _count(sql, "redelegation", bounds, holds),
            _count(sql, "escalation", bounds, holds),
            _covered(((began, ended) for folder, began, ended in waits if holds(folder)), *bounds),
        )


def _count(sql: sqlite3.Connection, action: str, bounds: tuple[float, float], holds: Callable[[str], bool]) -> int:
    query = "select folder, count(*) from history where at >= ? and at < ? and action = ? group by folder"
    return sum(count for folder, count in sql.execute(query, (*bounds, action)) if holds(folder))


def _covered(spans: Iterable[tuple[float, float]], start: float, end: float) -> int:
    """The seconds between `start` and `end` that lie in at least one span."""
    seconds, reached = 0.0, start
    for began, ended in sorted(spans):
        seconds += max(min(ended, end) - max(began, reached), 0)
        reached = max(reached, ended)
    return round(seconds)
