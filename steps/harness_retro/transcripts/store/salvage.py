"""Copies whatever is still whole from a damaged store into a new one."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from harness_retro.core.database import connected
from harness_retro.transcripts.store.database import opened
from harness_retro.transcripts.store.rows import unpack_notes, unpack_row

_UNREADABLE = (sqlite3.DatabaseError, zlib.error, ValueError, TypeError)
# How many row numbers to try if the index is lost too.
_BLIND_TRIES = 200_000


def salvage(damaged: Path, path: Path) -> int:
    """Returns the number of transcripts whose notes were saved."""
    saved = 0
    with opened(path) as store, connected(damaged, "immutable") as old:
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


def _readable_rows(old: sqlite3.Connection) -> Iterator[tuple[bytes, bytes, bytes, bytes]]:
    """Each row is asked for by its number, because a scan of the table would end at the first bad page."""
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
