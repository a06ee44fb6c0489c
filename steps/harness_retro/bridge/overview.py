"""How the queue stands, for `bridge status` and the page."""

import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from harness_retro.bridge.commands import params_from
from harness_retro.bridge.database import transaction
from harness_retro.bridge.queue import IS_SUPERSEDED, SILENCE_SECONDS
from harness_retro.core.text import ago, one_line, shorten

_ROWS = 25
_GROUPS = (
    ("uncertain", "Uncertain", f"state = 'uncertain' and not {IS_SUPERSEDED}", "place desc"),
    ("failed", "Failed", f"state = 'failed' and not {IS_SUPERSEDED}", "place desc"),
    ("queue", "In the queue", "state in ('claimed', 'queued', 'waiting')", "state != 'claimed', place"),
)
_ADVICE = {
    "uncertain": "Look in Jira first. A retry finds the issue if the search shows it by now, and else makes it.",
    "failed": "Mend the cause, then retry.",
}
_NOTES = {"claimed": "held by {agent}", "queued": "", "waiting": "behind an earlier command for its issue"}


@dataclass(frozen=True)
class Line:
    id: str
    # Such as `RT-3 AURORA-7`.
    issue: str
    action: str
    note: str


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    total: int
    lines: list[Line]
    advice: str | None


@dataclass(frozen=True)
class Agent:
    name: str
    heard_at: str
    ago: str


@dataclass(frozen=True)
class Overview:
    groups: list[Group]
    done: int
    agents: list[Agent]

    @property
    def totals(self) -> str:
        counts = [f"{group.total:,} {group.title.lower()}" for group in reversed(self.groups)]
        return f"Commands: {', '.join(counts)}, {self.done:,} done."


def read_overview(home: Path) -> Overview:
    with transaction(home, "read") as sql:
        heard = sql.execute("select * from agents order by heard_at desc limit ?", (_ROWS,))
        agents = [_agent(name, at) for name, at in heard]
        return Overview([_group(sql, *group) for group in _GROUPS], _count(sql, "state = 'done'"), agents)


def _agent(name: str, heard_at: float) -> Agent:
    return Agent(name, f"{datetime.fromtimestamp(heard_at, UTC):%Y-%m-%d %H:%M} UTC", ago(heard_at, time.time()))


def _group(sql: sqlite3.Connection, name: str, title: str, condition: str, order: str) -> Group:
    tables = "commands left join issues on label = issue left join agents on name = agent"
    rows = sql.execute(f"select * from {tables} where {condition} order by {order} limit ?", (_ROWS,))
    return Group(name, title, _count(sql, condition), list(map(_line, rows)), _ADVICE.get(name))


def _count(sql: sqlite3.Connection, condition: str) -> int:
    return int(sql.execute(f"select count(*) from commands where {condition}").fetchone()[0])


def _line(row: sqlite3.Row) -> Line:
    issue = " ".join(filter(None, (row["item"], row["key"]))) or row["issue"]
    action = shorten(one_line(params_from(row["type"], row["params"]).in_words()), 100)
    note = _NOTES[row["state"]].format(agent=row["agent"]) if row["state"] in _NOTES else row["error"] or ""
    if row["state"] == "claimed" and time.time() - row["heard_at"] >= SILENCE_SECONDS:
        note += ", which is silent; see its log, or take the command back with `bridge retry`"
    return Line(row["id"], issue, action, one_line(note))
