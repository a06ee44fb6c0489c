"""The hub's memory of what each draft had under a pushed number: the item that has the issue, or another one."""

import os
import sqlite3
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple, replace


class Place(Struct, frozen=True):
    """Where a draft stood when it was pushed."""

    harness: Path
    # The full ref. Empty outside a repository, and on a detached HEAD.
    branch: str
    # From the harness's folder.
    draft: Path


class Sighting(Struct, frozen=True):
    number: str
    # Whether this is the item that the number's issue was made for.
    is_pushed: bool
    # Either may be empty: a heading has no title of this kind, and only a rule's finding has a key.
    title: str
    key: str
    # Empty once that draft no longer has it.
    retro: str
    # None then too, and for what release 0.1.0 pushed.
    place: Place | None


def read_sightings(sql: sqlite3.Connection, harness: str) -> list[Sighting]:
    """The most recently seen come last."""
    rows = sql.execute("select * from sightings where harness = ? order by rowid", (harness,))
    return [
        Sighting(it["item"], bool(it["is_pushed"]), it["title"], it["finding"], it["retro"], _place(it)) for it in rows
    ]


def remember(sql: sqlite3.Connection, harness: str, seen: list[Sighting], retros: Collection[str]) -> None:
    """`seen` is all that the checkout's `retros` have now. A number that has no issue is not kept."""
    numbers = {number for (number,) in sql.execute("select item from issues where harness = ?", (harness,))}
    before = read_sightings(sql, harness)
    were_pushed = {(it.number, it.retro) for it in before if it.is_pushed}
    now_pushed = {(it.number, it.retro): it.place for it in seen if it.is_pushed}
    kept = []
    for old in before:
        entry = (old.number, old.retro)
        if old.is_pushed or old.retro not in retros:
            kept.append(old)
        elif entry not in now_pushed:
            # It may have been renumbered. Its title is kept, because a later draft may still carry it.
            kept.append(replace(old, retro="", place=None))
        elif entry in were_pushed and old.place != now_pushed[entry]:
            # It stands in another retro of this name. Any other was left out by mistake, which the owner has mended.
            kept.append(old)
    sql.execute("delete from sightings where harness = ?", (harness,))
    rows = [(harness, *_columns(it)) for it in (*kept, *seen) if it.number in numbers]
    sql.executemany("insert or replace into sightings values (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _columns(it: Sighting) -> tuple[object, ...]:
    # As bytes, since a name on disk need not be UTF-8.
    place = map(os.fsencode, astuple(it.place)) if it.place else (None,) * 3
    return (it.number, it.is_pushed, it.title, it.key, it.retro, *place)


def _place(row: sqlite3.Row) -> Place | None:
    if row["folder"] is None:
        return None
    folder, branch, draft = (os.fsdecode(row[name]) for name in ("folder", "branch", "draft"))
    return Place(Path(folder), branch, Path(draft))
