"""Copies whatever is still whole from a damaged store into a new one."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from harness_retro.core.database import connected
from harness_retro.transcripts.log import Log
from harness_retro.transcripts.store.database import Marks, Store
from harness_retro.transcripts.store.logs import unpack_log
from harness_retro.transcripts.store.rows import pack, unpack_notes, unpack_row

_UNREADABLE = (sqlite3.DatabaseError, zlib.error, ValueError, TypeError, IndexError)
# How many row numbers to try if the index is lost too.
_BLIND_TRIES = 200_000


def salvage(damaged: Path, store: Store) -> int:
    """Returns the number of transcripts whose notes were saved."""
    saved = 0
    with connected(damaged, "immutable") as old:
        for number in _row_numbers(old):
            try:
                folder, name, about, packed_notes = _columns(old, number, "folder, name, about, notes")
                row, notes = unpack_row(os.fsdecode(folder), os.fsdecode(name), about), unpack_notes(packed_notes)
            except _UNREADABLE:
                continue
            try:
                log = unpack_log(_columns(old, number, "log")[0])
            except _UNREADABLE:
                log, notes.is_logged = Log(), False
                row.forget_place()
            store.put(row, pack(notes, log, row.head.file.size))
            saved += 1
        for table in get_args(Marks):
            marks = []
            with suppress(*_UNREADABLE):
                marks = old.execute(f"select * from {table}").fetchall()
            store.set_marks(table, {mark[0] for mark in marks})
        store.commit()
    return saved


def _row_numbers(old: sqlite3.Connection) -> Iterator[int]:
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
    yield from numbers


def _columns(old: sqlite3.Connection, number: int, columns: str) -> list[bytes]:
    return list(old.execute(f"select {columns} from transcripts where rowid = ?", (number,)).fetchall()[0])
