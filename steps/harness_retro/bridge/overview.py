"""How the bridge stands, for `bridge status` and the page. In its sentences, commands stand in backticks."""

import sqlite3
import time
from dataclasses import dataclass
from pathlib import Path

from harness_retro.bridge import health
from harness_retro.bridge.commands import params_from
from harness_retro.bridge.database import transaction
from harness_retro.bridge.queue import IS_FAILED, IS_PENDING, IS_SUPERSEDED
from harness_retro.bridge.standing import Harness, read_harnesses
from harness_retro.core.settings import Settings
from harness_retro.core.text import ago, local_time, one_line, shorten

# How many rows of a list are shown unless all are asked for.
ROWS = 25
_GROUPS = (
    ("uncertain", "Uncertain", f"state = 'uncertain' and not {IS_SUPERSEDED}", "place desc"),
    ("failed", "Failed", IS_FAILED, "place desc"),
    ("queue", "In the queue", IS_PENDING, "state != 'claimed', place"),
    ("dismissed", "Dismissed", f"state = 'dismissed' and not {IS_SUPERSEDED}", "changed_at desc"),
)
_GIVE_UP = "To give up on one: `harness-retro bridge dismiss ID`."
_ADVICE = {
    "uncertain": (
        "Look in Jira first. `harness-retro bridge retry ID` finds the issue if the search shows it by now, and else "
        f"makes it. {_GIVE_UP}"
    ),
    "failed": (
        "Mend the cause, in Jira or in the `jira` settings. Then run `harness-retro bridge retry ID`, or "
        f"`harness-retro bridge retry --failed` for all. {_GIVE_UP}"
    ),
    "dismissed": "To bring one back: `harness-retro bridge retry ID`.",
}
_NOTES = {"claimed": "held by {agent}", "queued": "", "waiting": "behind an earlier command for its issue"}


@dataclass(frozen=True)
class Line:
    id: str
    # Such as `RT-3 AURORA-7`, after the harness's name if there are several.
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
    warnings: list[str]
    # What is still to be set up.
    steps: list[str]
    groups: dict[str, Group]
    done: int
    agents: list[Agent]
    harnesses: list[Harness]

    @property
    def totals(self) -> str:
        counts = {name: f"{group.total:,} {group.title.lower()}" for name, group in self.groups.items()}
        dismissed = f", {counts['dismissed']}" if self.groups["dismissed"].total else ""
        return f"Commands: {counts['queue']}, {counts['failed']}, {counts['uncertain']}, {self.done:,} done{dismissed}."


def read_overview(home: Path, settings: Settings, has_token: bool | None, rows: int | None = ROWS) -> Overview:
    """`has_token` is None where the hub's own environment is not known. `rows` limits each group of commands."""
    now = time.time()
    with transaction(home, "read") as sql:
        heard = sql.execute("select * from agents order by heard_at desc limit ?", (ROWS,))
        agents = [Agent(name, local_time(at), ago(at, now)) for name, at in heard]
        harnesses = read_harnesses(sql)
        names = {harness.id: harness.name for harness in harnesses if len(harnesses) > 1}
        groups = {group[0]: _group(sql, names, rows, *group) for group in _GROUPS}
        warnings = health.warnings(sql, now, groups["queue"].total, lacks_token=has_token is False)
        has_project = bool(settings.get("jira.project", str).strip() or settings.get("bridge.projects", list[str]))
        # A hub that has heard an agent had a token then.
        steps = health.steps_left(sql, has_project, lacks_token=not (bool(agents) if has_token is None else has_token))
        steps = [step for step in steps if not any(step in warning for warning in warnings)]
        return Overview(warnings, steps, groups, _count(sql, "state = 'done'"), agents, harnesses)


def _group(
    sql: sqlite3.Connection, names: dict[str, str], rows: int | None, name: str, title: str, condition: str, order: str
) -> Group:
    query = f"select * from commands left join issues on label = issue where {condition} order by {order} limit ?"
    lines = [_line(row, names.get(row["harness"])) for row in sql.execute(query, (rows or -1,))]
    return Group(name, title, _count(sql, condition), lines, _ADVICE.get(name))


def _count(sql: sqlite3.Connection, condition: str) -> int:
    return int(sql.execute(f"select count(*) from commands where {condition}").fetchone()[0])


def _line(row: sqlite3.Row, harness: str | None) -> Line:
    issue = " ".join(filter(None, (harness, row["item"], row["key"]))) or row["issue"]
    action = shorten(one_line(params_from(row["type"], row["params"]).in_words()), 100)
    note = _NOTES[row["state"]].format(agent=row["agent"]) if row["state"] in _NOTES else row["error"] or ""
    return Line(row["id"], issue, action, one_line(note))
