"""A damaged store is set aside, and a new one starts with whatever is still whole in it."""

import itertools
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from harness_retro.core.console import warn
from harness_retro.core.text import counted
from harness_retro.transcripts.store.database import DamageError, opened
from harness_retro.transcripts.store.rows import unpack_notes, unpack_row

# A plain error is a table or a column that is not there.
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_UNREADABLE = (sqlite3.DatabaseError, zlib.error, ValueError, TypeError)
# The row numbers to try when the index is lost too.
_BLIND_TRIES = 200_000


def is_damage(error: Exception) -> bool:
    return isinstance(error, DamageError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES


def copies_set_aside(path: Path) -> list[Path]:
    return sorted(other for other in path.parent.iterdir() if other.name.startswith(f"{path.name}.damaged-"))


def set_aside(path: Path, reason: str) -> None:
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in itertools.count(1))
    aside = path.rename(next(name for name in names if not name.exists()))
    with suppress(FileNotFoundError):
        os.rename(f"{path}-journal", f"{aside}-journal")
    warn(f"the event store was damaged ({reason}) and is set aside as {aside}.")
    saved = counted(_salvage(aside, path), "transcript")
    warn(f"a new one starts with the {saved} still whole in it and those on disk; any others no longer count.")


def _salvage(damaged: Path, path: Path) -> int:
    saved = 0
    with opened(path) as store, closing(sqlite3.connect(f"{damaged.absolute().as_uri()}?immutable=1", uri=True)) as old:
        for folder, name, about, notes in _readable_rows(old):
            try:
                row = unpack_row(os.fsdecode(folder), os.fsdecode(name), about)
                unpack_notes(notes)
            except _UNREADABLE:
                continue
            store.put(row, notes)
            saved += 1
        digests = []
        with suppress(*_UNREADABLE):
            digests = old.execute("select digest from forgotten").fetchall()
        store.set_forgotten({digest for (digest,) in digests})
        store.commit()
    return saved


def _readable_rows(old: sqlite3.Connection) -> Iterator[Any]:
    """One by one, because a scan ends at the first bad page."""
    try:
        # Lets SQLite read a file that is shorter than its header says.
        old.execute("pragma writable_schema = on")
        old.execute("select folder from transcripts limit 0")
    except _UNREADABLE:
        return
    numbers: Iterable[int] = range(_BLIND_TRIES)
    with suppress(*_UNREADABLE):
        numbers = [number for (number,) in old.execute("select rowid from transcripts order by folder, name")]
    for number in numbers:
        with suppress(*_UNREADABLE):
            yield from old.execute(
                "select folder, name, about, notes from transcripts where rowid = ?", (number,)
            ).fetchall()
