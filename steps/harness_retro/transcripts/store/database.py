"""The store's SQLite tables, and every query on them."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from harness_retro.core.database import connected, format_version
from harness_retro.core.files import check_schema
from harness_retro.transcripts.files import TranscriptFile
from harness_retro.transcripts.log import Log, Wanted
from harness_retro.transcripts.notes import BriefNotes, Notes
from harness_retro.transcripts.store.logs import unpack_log
from harness_retro.transcripts.store.rows import Packed, Row, pack_row, unpack_brief, unpack_notes, unpack_row

SCHEMA = 2
# A new store is made as version 1 and then upgraded, like an old one. Each script is one transaction, and touches no
# row. Paths are bytes, because a file name need not be text.
_VERSIONS = (
    """
    create table transcripts (folder blob, name blob, about blob not null, notes blob, primary key (folder, name));
    create table forgotten (digest blob primary key);
    create table generation (id blob);
    insert into generation values (randomblob(16));
    """,
    """
    alter table transcripts add column ids blob;
    alter table transcripts add column log blob;
    create table remembered (folder blob primary key);
    create table applied_patterns (digest blob primary key);
    update generation set id = randomblob(16);
    """,
)
# The tables that are sets. forgetting.py explains the first two, and patterns.py the third.
Marks = Literal["forgotten", "remembered", "applied_patterns"]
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
        found = max(format_version(connection), 0)
        check_schema(found or None, SCHEMA, path)
        for version, script in enumerate(_VERSIONS[found:], start=found + 1):
            connection.executescript(f"begin; {script} pragma user_version = {version}; commit;")

    @property
    def generation(self) -> str:
        """Changes when the store is begun anew or forgets a project."""
        return bytes(self._sql.execute("select hex(max(id)) from generation").fetchone()[0]).decode()

    def rows(self, is_wanted_folder: Callable[[str], bool], but: Container[str] = ()) -> dict[str, Row]:
        """The rows in the wanted folders, by their file's path. The paths in `but` are left out."""
        rows: list[Row] = []
        with _checked():
            for folder in filter(is_wanted_folder, self.folders()):
                rows += self._rows_in(folder, but)
        return {row.head.file.path: row for row in rows}

    def folders(self) -> list[str]:
        with _checked():
            return [os.fsdecode(key) for (key,) in self._sql.execute("select distinct folder from transcripts")]

    def names_in(self, folder: str) -> list[str]:
        found = self._sql.execute("select name from transcripts where folder = ?", (os.fsencode(folder),))
        with _checked():
            return [os.fsdecode(name) for (name,) in found]

    def first_cwd_in(self, folder: str) -> str | None:
        with _checked():
            heads = (row.head for row in self._rows_in(folder, ()))
            return next((head.cwd for head in heads if head.cwd and not head.is_subagent), None)

    def rows_that_may_have(self, beginnings: Iterable[str], name_start: str = "") -> list[Row]:
        """Those with an id or a name that begins so, and those whose ids are not listed."""
        # The inner query reads the index alone, so the other rows' large values are never touched.
        query = """select folder, name, about from transcripts where notes is not null
                   and rowid in (select rowid from transcripts where substr(name, 1, length(?2)) = ?2)
                   and (ids is null or instr(ids, cast(char(10) || ?1 as blob)) or instr(name, cast(?1 as blob)) = 1)"""
        with _checked():
            named = os.fsencode(name_start)
            found = {it for start in beginnings for it in self._sql.execute(query, (os.fsencode(start), named))}
            return [unpack_row(os.fsdecode(folder), os.fsdecode(name), about) for folder, name, about in sorted(found)]

    def _rows_in(self, folder: str, but: Container[str]) -> Iterator[Row]:
        key = os.fsencode(folder)
        # The names alone come from the index, which is far quicker, and mostly they are all in `but`.
        if but and all(f"{folder}/{name}" in but for name in self.names_in(folder)):
            return
        for packed_name, about in self._sql.execute("select name, about from transcripts where folder = ?", (key,)):
            if f"{folder}/{(name := os.fsdecode(packed_name))}" not in but:
                yield unpack_row(folder, name, about)

    def has_notes(self, file: TranscriptFile) -> bool:
        query = f"select 1 from transcripts where {_ONE_FILE} and length(notes)"
        return self._sql.execute(query, _key(file)).fetchone() is not None

    def notes(self, file: TranscriptFile) -> Notes:
        return self._unpacked(file, unpack_notes)

    def brief(self, file: TranscriptFile) -> BriefNotes:
        return self._unpacked(file, unpack_brief)

    def log(self, file: TranscriptFile, wanted: Wanted | None = None) -> Log:
        return self._unpacked(file, lambda packed: unpack_log(packed, wanted), "log")

    def _unpacked(self, file: TranscriptFile, unpack: Callable[[bytes], _Unpacked], column: str = "notes") -> _Unpacked:
        found = self._sql.execute(f"select {column} from transcripts where {_ONE_FILE}", _key(file)).fetchone()
        with _checked():
            return unpack(found[0])

    def put(self, row: Row, packed: Packed | None) -> None:
        values = (*_key(row.head.file), pack_row(row), *(packed or (None, None, None)))
        statement = (
            "insert or replace into transcripts (folder, name, about, notes, log, ids) values (?, ?, ?, ?, ?, ?)"
        )
        self._sql.execute(statement, values)

    def relabel(self, file: TranscriptFile, row: Row) -> None:
        """Keeps the notes and the log of `file`, under another row. No other row may have that one's path."""
        values = (*_key(row.head.file), pack_row(row), *_key(file))
        self._sql.execute(f"update transcripts set folder = ?, name = ?, about = ? where {_ONE_FILE}", values)

    def remove(self, files: Iterable[TranscriptFile]) -> None:
        self._sql.executemany(f"delete from transcripts where {_ONE_FILE}", map(_key, files))

    def marks(self, table: Marks) -> set[bytes]:
        return {mark for (mark,) in self._sql.execute(f"select * from {table}")}

    def set_marks(self, table: Marks, marks: Iterable[bytes]) -> None:
        self._sql.execute(f"delete from {table}")
        self._sql.executemany(f"insert into {table} values (?)", ((mark,) for mark in marks))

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
