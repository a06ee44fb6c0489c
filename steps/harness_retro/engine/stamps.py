"""doit's state: the digests that tell whether a step is up to date. Losing them only costs a full run."""

import json
import sqlite3
import sys
from collections.abc import Callable
from pathlib import Path

from harness_retro.core.console import say
from harness_retro.core.database import connected
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json

_TABLE = "create table if not exists doit (task_id text not null primary key, task_data json)"


class Stamps:
    """A doit codec that reads the state from a SQLite file and saves it there, a row a task.

    doit's backends answer a full disk with a traceback, and a dodo.py can name a codec of its own but no backend.
    So doit gets its JSON backend on the null device, which calls `decode` before the first task and `encode` after
    the last.
    """

    def __init__(self, path: Path | None, has_a_step_failed: Callable[[], bool] = lambda: False) -> None:
        """With no path, nothing is read or saved. A damaged file is dropped."""
        self._path, self._has_a_step_failed = path, has_a_step_failed
        self._saved = _read_or_replace(path) if path else {}

    def decode(self, _nothing: str) -> dict[str, Json]:
        return {task: json.loads(text) for task, text in self._saved.items()}

    def encode(self, state: dict[str, Json]) -> str:
        rows = {task: json.dumps(record) for task, record in state.items()}
        changed = [(task, text) for task, text in rows.items() if text != self._saved.get(task)]
        removed = [(task,) for task in self._saved if task not in rows]
        try:
            if self._path and (changed or removed):
                with connected(self._path) as database, database:
                    database.executemany("insert or replace into doit values (?, ?)", changed)
                    database.executemany("delete from doit where task_id = ?", removed)
        except sqlite3.Error as error:
            # A failed step's own message says more. Its digests cover its outputs, so its row may stay.
            if changed or not self._has_a_step_failed():
                say(str(_unwritable(self._path, error)), sys.stderr)
                raise SystemExit(BadInputError.exit_code) from None
        return ""


def _read_or_replace(path: Path) -> dict[str, str]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with connected(path) as database:
            rows = dict(database.execute("select task_id, task_data from doit"))
            is_sound = database.execute("pragma quick_check").fetchone() == ("ok",)
        if is_sound and all(isinstance(json.loads(text), dict) for text in rows.values()):
            return rows
    except (sqlite3.DatabaseError, ValueError, TypeError):
        pass
    path.unlink(missing_ok=True)
    try:
        # Made now, so that a disk which cannot take it stops the run before any step.
        with connected(path) as database, database:
            database.execute(_TABLE)
    except sqlite3.Error as error:
        raise _unwritable(path, error) from None
    return {}


def _unwritable(path: Path | None, error: BaseException) -> BadInputError:
    return BadInputError(
        f"{path}: the run's state cannot be saved ({error}); check the free space and the permissions, and run again."
    )
