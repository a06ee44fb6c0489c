"""Opens the store for one process at a time, and deals with one that is damaged or cannot be written."""

import os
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

_HEADER_SIZE = 100
_LOSS = "any others no longer count, unless you restore the file from a backup."
_Result = TypeVar("_Result")


def with_store(path: Path, work: Callable[[Store], _Result]) -> _Result:
    """Does the work and commits it. If that meets damage, it is done again on a new store."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A store on another disk may be reached through a link, which must stay one.
    lock, path = path.with_suffix(".lock"), path.resolve() if path.is_symlink() else path
    with locked(lock, f"Waiting for another run that uses {path}."):
        try:
            _finish_replacing(path)
            try:
                return _attempt(path, work)
            except (sqlite3.DatabaseError, DamageError) as error:
                if not _is_damage(error):
                    raise
                _replace(path, str(error))
                return _attempt(path, work)
        except sqlite3.OperationalError as error:
            raise BadInputError(
                f"{path}: the event store cannot be used ({error}); check the free space and the permissions, "
                "or point HARNESS_RETRO_HOME at another folder. What it held is unharmed."
            ) from None


def _attempt(path: Path, work: Callable[[Store], _Result]) -> _Result:
    if not path.exists():
        _replace(path, None)
    elif (size := path.stat().st_size) < _HEADER_SIZE:
        # SQLite would take the shortest of such files for a new one.
        raise DamageError(f"it was cut to {counted(size, 'byte')}")
    with opened(path) as store:
        result = work(store)
        store.commit()
        return result


def _is_damage(error: Exception) -> bool:
    # SQLITE_ERROR is a table or a column that is not there.
    is_malformed = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
    return isinstance(error, DamageError) or is_corrupt(error) or is_malformed


def _replace(path: Path, damage: str | None) -> None:
    """Makes a store beside its place, with what is whole of the damaged one if there is one, and then moves it there.

    So a run that is cut short leaves the old one for the next to salvage, and an empty file can only be damage.
    """
    unfinished = _beside(path, "unfinished")
    for name in (unfinished, f"{unfinished}-journal"):
        Path(name).unlink(missing_ok=True)
    with opened(unfinished) as store:
        saved = salvage(path, store) if damage else 0
    if damage:
        warn(f"the event store was damaged ({damage}).")
        warn(f"a new one starts with the {counted(saved, 'transcript')} still whole in it and those on disk; {_LOSS}")
    unfinished.rename(_beside(path, "finished"))
    _finish_replacing(path)


def _finish_replacing(path: Path) -> None:
    if (finished := _beside(path, "finished")).exists():
        if path.exists():
            warn(f"the damaged event store is set aside as {move_aside(path)}.")
        # The journal of a store that was deleted would be played back into this one.
        Path(f"{path}-journal").unlink(missing_ok=True)
        os.replace(finished, path)


def _beside(path: Path, state: str) -> Path:
    return path.with_name(f"{path.name}.{state}")


def copies_set_aside(path: Path) -> list[Path]:
    starts = (f"{path.name}.damaged-", _beside(path, "unfinished").name)
    return sorted(other for other in path.parent.iterdir() if other.name.startswith(starts))
