"""The hub's SQLite file, which the server, `push` and the draft share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from harness_retro.core.database import connected, format_version, has_tables
from harness_retro.core.errors import BadInputError

SCHEMA = 2
_BUSY_SECONDS = 30
_VERSION_1 = """
    create table commands (
        place integer primary key, id text not null unique, issue text not null, topic text not null,
        type text not null, params text not null, state text not null, changed_at real not null,
        agent text, deliveries integer not null default 0, pause real, report text, error text
    );
    create index by_state on commands (state, place);
    create index by_issue on commands (issue, state, place);
    create index by_topic on commands (issue, topic, place);
    create index by_holder on commands (agent) where state = 'claimed';
    create table issues (
        label text primary key, harness text not null, item text not null, finding text, retro text not null, key text
    );
    create table harnesses (id text not null, source text not null, folder text not null, root text not null);
    create table agents (name text primary key, heard_at real not null);
    pragma user_version = 1
"""
# Version 1 knew of an item its finding, the last retro that pushed it, and the titles in its commands.
_VERSION_2 = """
    create table sightings (
        harness text not null, item text not null, is_pushed integer not null, title text not null,
        finding text not null, retro text not null, folder blob, branch blob, draft blob,
        unique (harness, item, is_pushed, title, finding, retro)
    );
    insert or replace into sightings (harness, item, is_pushed, title, finding, retro)
        select harness, item, true, json_extract(params, '$.summary'), coalesce(finding, ''), retro
        from issues join commands on issue = label where topic in ('issue', 'summary') order by place;
    create table troubles (
        agent text primary key, command text not null, kind text not null, message text not null,
        since real not null, next_try real not null
    );
    pragma user_version = 2
"""
# The first makes version 1 of an empty file, and each further one the next version.
_STEPS = (_VERSION_1, _VERSION_2)
# SQLite makes a waiting writer poll, so the server's threads do better to queue here.
_ONE_THREAD = threading.Lock()


def database_file(home: Path) -> Path:
    return home / "bridge.sqlite3"


@contextmanager
def transaction(home: Path, purpose: Literal["write", "rehearse", "read"] = "write") -> Iterator[sqlite3.Connection]:
    """Only `write` commits, or makes the file. `rehearse` is for a dry run: what it writes is undone."""
    path = database_file(home)
    if purpose == "write" and not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = path if purpose == "write" or path.exists() else None
    try:
        with _ONE_THREAD, connected(file, "create", _BUSY_SECONDS, autocommit=True) as sql:
            sql.row_factory = sqlite3.Row
            # An older file is brought up to date even for a reader, who then undoes that.
            sql.execute("begin" if purpose == "read" and format_version(sql) >= SCHEMA else "begin immediate")
            _prepare(sql, path)
            yield sql
            sql.execute("commit" if purpose == "write" else "rollback")
    except sqlite3.OperationalError as error:
        raise BadInputError(
            f"{path}: the bridge's queue cannot be used ({error}); check the free space and the permissions."
        ) from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise BadInputError(
            f"{path} is damaged ({error}); move it away and push again, which finds the issues by their labels."
        ) from None


def _prepare(sql: sqlite3.Connection, path: Path) -> None:
    version = format_version(sql) if has_tables(sql, SCHEMA, path) else 0
    for step in _STEPS[version:]:
        # One by one, because `executescript` would commit the open transaction.
        for statement in step.split(";"):
            sql.execute(statement)
