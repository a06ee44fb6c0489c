"""The store's SQLite tables, and every query on them."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from harness_retro.core.database import connected, format_version, has_tables
from harness_retro.transcripts.files import TranscriptFile
from harness_retro.transcripts.notes import BriefNotes, Notes
from harness_retro.transcripts.store.rows import Row, pack_row, unpack_brief, unpack_notes, unpack_row

SCHEMA = 1
# Paths are bytes, because a file name need not be text.
_TABLES = f"""
    begin;
    create table transcripts (folder blob, name blob, about blob not null, notes blob, primary key (folder, name));
    create table forgotten (digest blob primary key);
    create table generation (id blob);
    insert into generation values (randomblob(16));
    pragma user_version = {SCHEMA};
    commit;
"""
_ONE_FILE = "folder = ? and name = ?"
_Unpacked = TypeVar("_Unpacked")


class DamageError(Exception):
    """The store holds something that we did not write."""


class Store:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._sql = path, connection
        # Otherwise what was forgotten or redacted would linger in free pages.
        connection.execute("pragma secure_delete = on")
        connection.text_factory = bytes
        # A negative version can only be damage, which shows when the tables cannot be made.
        if format_version(connection) < 0 or not has_tables(connection, SCHEMA, path):
            connection.executescript(_TABLES)

    @property
    def generation(self) -> str:
        """Changes when the store is begun anew or forgets a project."""
        return bytes(self._sql.execute("select hex(max(id)) from generation").fetchone()[0]).decode()

    def rows(self, is_wanted_folder: Callable[[str], bool], but: Container[str] = ()) -> dict[str, Row]:
        """The rows in the wanted folders, by their file's path. The paths in `but` are left out."""
        rows: list[Row] = []
        with _checked():
            for (key,) in self._sql.execute("select distinct folder from transcripts").fetchall():
                if is_wanted_folder(folder := os.fsdecode(key)):
                    rows += self._rows_in(folder, but)
        return {row.head.file.path: row for row in rows}

    def _rows_in(self, folder: str, but: Container[str]) -> Iterator[Row]:
        key = os.fsencode(folder)
        # The names alone come from the index, which is far quicker, and mostly they are all in `but`.
        names = self._sql.execute("select name from transcripts where folder = ?", (key,)).fetchall()
        if all(f"{folder}/{os.fsdecode(name)}" in but for (name,) in names):
            return
        for packed_name, about in self._sql.execute("select name, about from transcripts where folder = ?", (key,)):
            if f"{folder}/{(name := os.fsdecode(packed_name))}" not in but:
                yield unpack_row(folder, name, about)

    def notes(self, file: TranscriptFile) -> Notes:
        return self._unpacked(file, unpack_notes)

    def brief(self, file: TranscriptFile) -> BriefNotes:
        return self._unpacked(file, unpack_brief)

    def _unpacked(self, file: TranscriptFile, unpack: Callable[[bytes], _Unpacked]) -> _Unpacked:
        found = self._sql.execute(f"select notes from transcripts where {_ONE_FILE}", _key(file)).fetchone()
        with _checked():
            return unpack(found[0])

    def put(self, row: Row, packed_notes: bytes | None) -> None:
        values = (*_key(row.head.file), pack_row(row), packed_notes)
        self._sql.execute("insert or replace into transcripts values (?, ?, ?, ?)", values)

    def remove(self, files: Iterable[TranscriptFile]) -> None:
        self._sql.executemany(f"delete from transcripts where {_ONE_FILE}", map(_key, files))

    def forgotten(self) -> set[bytes]:
        return {digest for (digest,) in self._sql.execute("select digest from forgotten")}

    def set_forgotten(self, digests: Iterable[bytes]) -> None:
        self._sql.execute("delete from forgotten")
        self._sql.executemany("insert into forgotten values (?)", ((digest,) for digest in digests))

    def start_generation(self) -> None:
        """Changes `generation`, commits, and gives the free space back."""
        self._sql.execute("update generation set id = randomblob(16)")
        self.commit()
        self._sql.execute("vacuum")

    def commit(self) -> None:
        self._sql.commit()


@contextmanager
def opened(path: Path) -> Iterator[Store]:
    with connected(path) as connection:
        yield Store(path, connection)


def _key(file: TranscriptFile) -> tuple[bytes, bytes]:
    return os.fsencode(file.folder), os.fsencode(file.name)


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise DamageError("a checksum does not match") from error
