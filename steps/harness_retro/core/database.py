"""Opens every SQLite file of ours. Each user keeps its own tables, transactions and words for a failure."""

import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from harness_retro.core.files import check_schema

Access = Literal["create", "existing", "immutable"]


@contextmanager
def connected(
    path: Path | None, access: Access = "create", busy_seconds: float = 5, autocommit: bool = False
) -> Iterator[sqlite3.Connection]:
    """A connection that is closed afterwards, without a commit. With no path, the database is in memory and empty.

    `create` makes a missing file, which only the user can read. `existing` makes none, but still opens for writing,
    because even a reader may have to roll back what a killed writer left. `immutable` takes no lock and ignores the
    journal, for reading a damaged copy. With `autocommit`, a transaction begins only where the caller says `begin`.
    """
    # Never for a file that exists: closing it would drop every lock that this process holds on it.
    if path and access == "create" and not path.exists():
        # SQLite gives its journal the same permissions.
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
    options = "immutable=1" if access == "immutable" else "mode=rw"
    # Not `as_uri`: SQLite refuses the host that it makes of a Windows share.
    address = f"file:{quote(bytes(path.absolute()), safe='')}?{options}" if path else ":memory:"
    with closing(sqlite3.connect(address, uri=True, timeout=busy_seconds)) as connection:
        if autocommit:
            connection.isolation_level = None
        yield connection


def format_version(connection: sqlite3.Connection) -> int:
    """0 in a new file. Whoever makes the tables sets `pragma user_version` in the same transaction."""
    version: int = connection.execute("pragma user_version").fetchone()[0]
    return version


def has_tables(connection: sqlite3.Connection, supported: int, path: Path | None) -> bool:
    """False for a new file. Refuses one that a later release wrote."""
    version = format_version(connection)
    check_schema(version or None, supported, path)
    return version != 0


def is_corrupt(error: Exception) -> bool:
    """Whether SQLite found the file broken or no database at all, as opposed to busy, full or out of reach."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def move_aside(path: Path) -> Path:
    """Renames a damaged file to the first free `<name>.damaged-N`, and returns that.

    Its journal goes with it, or SQLite would play that back into the next file of this name.
    """
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in itertools.count(1))
    aside = path.rename(next(name for name in names if not name.exists()))
    with suppress(FileNotFoundError):
        os.rename(f"{path}-journal", f"{aside}-journal")
    return aside
