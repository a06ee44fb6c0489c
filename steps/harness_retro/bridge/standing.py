"""Each pushed item with its Jira key, and how far the hub has brought it. What people do in Jira is not known here."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from harness_retro.bridge.commands import NewIssue, StatusChange
from harness_retro.bridge.queue import IS_SUPERSEDED
from harness_retro.core.text import counted, one_line
from harness_retro.retros.outline import number_of

# In this order they are listed.
_STAGES = ("stuck", "waiting", "open", "over")
_UNMADE = {
    "failed": ("stuck", "not created: failed"),
    "uncertain": ("stuck", "perhaps created: uncertain"),
    "dismissed": ("over", "dismissed"),
}


@dataclass(frozen=True)
class ItemLine:
    number: str
    key: str | None
    title: str
    stage: str
    # Such as `in Jira; 1 change in the queue`.
    standing: str


@dataclass(frozen=True)
class Harness:
    id: str
    # Its origin, or its folder if it has none.
    source: str
    # Those that need the owner come first and those that are over last, each kind newest first.
    items: list[ItemLine]

    @property
    def name(self) -> str:
        return PurePath(self.source).name


def read_harnesses(sql: sqlite3.Connection) -> list[Harness]:
    """The one that was pushed last comes first."""
    query = f"""select issue, type, state, json_extract(params, '$.summary') as title,
        json_extract(params, '$.status') as status from commands where not {IS_SUPERSEDED} order by place"""
    commands, items = defaultdict(list), defaultdict(list)
    for command in sql.execute(query):
        commands[command["issue"]].append(command)
    for issue in sql.execute("select * from issues"):
        items[issue["harness"]].append(_line(issue, commands[issue["label"]]))
    sources = dict(sql.execute("select id, source from harnesses group by id order by max(rowid) desc"))
    return [
        Harness(it, one_line(sources.get(it, it)), sorted(items[it], key=_rank))
        for it in dict.fromkeys([*sources, *items])
        if it in items
    ]


def _rank(line: ItemLine) -> tuple[int, int]:
    return _STAGES.index(line.stage), -number_of(line.number)


def _line(issue: sqlite3.Row, commands: list[sqlite3.Row]) -> ItemLine:
    title = next((command["title"] for command in reversed(commands) if command["title"]), "")
    return ItemLine(issue["item"], issue["key"], one_line(title.removeprefix(issue["item"])), *_standing(commands))


def _standing(commands: list[sqlite3.Row]) -> tuple[str, str]:
    creation = next((it["state"] for it in commands if it["type"] == NewIssue.TYPE), "done")
    if creation != "done":
        return _UNMADE.get(creation, ("waiting", "to be created"))
    closed = next((it["status"] for it in commands if it["type"] == StatusChange.TYPE and it["state"] == "done"), None)
    states = Counter(it["state"] for it in commands)
    counts = {name: states[name] for name in ("failed", "uncertain", "dismissed")}
    counts["in the queue"] = states["waiting"] + states["queued"] + states["claimed"]
    changes = [f"{counted(count, 'change')} {name}" for name, count in counts.items() if count]
    words = "; ".join([f"moved to {one_line(closed)}" if closed else "in Jira", *changes])
    if counts["failed"] or counts["uncertain"]:
        return "stuck", words
    return "waiting" if counts["in the queue"] else "over" if closed else "open", words
