"""Opens the store for one process at a time, and deals with one that is damaged or cannot be written."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from harness_retro.core.errors import BadInputError
from harness_retro.core.locks import locked
from harness_retro.transcripts.store.damage import is_damage, set_aside
from harness_retro.transcripts.store.database import DamageError, Store, opened

_Result = TypeVar("_Result")


def with_store(path: Path, work: Callable[[Store], _Result]) -> _Result:
    """Does the work and commits it. If that meets damage, it is done again on a new store."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(path.with_suffix(".lock"), f"Waiting for another run that uses {path}."):
        try:
            try:
                return _attempt(path, work)
            except (sqlite3.DatabaseError, DamageError) as error:
                if not is_damage(error):
                    raise
                set_aside(path, str(error))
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
