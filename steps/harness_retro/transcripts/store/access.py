"""Opens the store for one process at a time, and deals with one that is damaged or cannot be written."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from harness_retro.core.console import warn
from harness_retro.core.database import is_corrupt, move_aside
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import locked
from harness_retro.core.text import counted
from harness_retro.transcripts.store.database import DamageError, Store, opened
from harness_retro.transcripts.store.salvage import salvage

_Result = TypeVar("_Result")


def with_store(path: Path, work: Callable[[Store], _Result]) -> _Result:
    """Does the work and commits it. If that meets damage, it is done again on a new store."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(path.with_suffix(".lock"), f"Waiting for another run that uses {path}."):
        try:
            try:
                return _attempt(path, work)
            except (sqlite3.DatabaseError, DamageError) as error:
                if not _is_damage(error):
                    raise
                _start_anew(path, str(error))
                return _attempt(path, work)
        except sqlite3.OperationalError as error:
            raise BadInputError(
                f"{path}: the event store cannot be used ({error}); check the free space and the permissions, "
                "or point HARNESS_RETRO_HOME at another folder. What it held is unharmed."
            ) from None


def _attempt(path: Path, work: Callable[[Store], _Result]) -> _Result:
    with opened(path) as store:
        result = work(store)
        store.commit()
        return result


def _is_damage(error: Exception) -> bool:
    # SQLITE_ERROR is a table or a column that is not there.
    is_malformed = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
    return isinstance(error, DamageError) or is_corrupt(error) or is_malformed


def _start_anew(path: Path, reason: str) -> None:
    aside = move_aside(path)
    warn(f"the event store was damaged ({reason}) and is set aside as {aside}.")
    saved = counted(salvage(aside, path), "transcript")
    warn(f"a new one starts with the {saved} still whole in it and those on disk; any others no longer count.")


def copies_set_aside(path: Path) -> list[Path]:
    return sorted(other for other in path.parent.iterdir() if other.name.startswith(f"{path.name}.damaged-"))
