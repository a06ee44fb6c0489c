"""The tables of the watchdog's SQLite file, and opening it. A retro reads it too."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from harness_retro.core.database import connected, has_tables, is_corrupt
from harness_retro.core.errors import BadInputError
from harness_retro.core.period import moment_of

SCHEMA = 1
# `watched` has a row for each quarter of an hour in which a cycle ran. No time zone's midnight falls inside one.
QUARTER = 900
_BUSY_SECONDS = 30
_TABLES = f"""
    begin immediate;
    create table history (id integer primary key, at real, session text, action text, detail text, folder text);
    create index history_by_time on history (at);
    create table stalls (at real, session text, folder text, detail text);
    create table waits (session text, folder text, began real, ended real);
    create index waits_by_end on waits (ended);
    create table watched (quarter integer primary key);
    create table memos (session text primary key, memo blob);
    create table notes (name text primary key, note blob);
    pragma user_version = {SCHEMA};
    commit;
"""


class DamagedError(BadInputError):
    """A file of the watchdog's holds something that no release wrote."""


def moment_at(epoch: float) -> str:
    return moment_of(datetime.fromtimestamp(epoch, UTC))


@contextmanager
def writing(path: Path | None) -> Iterator[sqlite3.Connection]:
    """Only for the holder of the cycle's lock. With no path, the tables are in memory."""
    with _explained(path), connected(path, "create", _BUSY_SECONDS) as connection:
        if not has_tables(connection, SCHEMA, path):
            connection.executescript(_TABLES)
        yield connection


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Creates nothing. Where no cycle has run yet, the tables are empty."""
    if path.exists():
        with _explained(path), connected(path, "existing", _BUSY_SECONDS) as connection:
            if has_tables(connection, SCHEMA, path):
                yield connection
                return
    with writing(None) as connection:
        yield connection


@contextmanager
def _explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if is_corrupt(error):
            raise DamagedError(f"{path} is damaged ({error}); move it away, and a new history begins.") from None
        if not isinstance(error, sqlite3.OperationalError):
            raise
        raise BadInputError(f"{path} cannot be used ({error}); check the free space and the permissions.") from None
