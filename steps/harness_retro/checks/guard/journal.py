"""The calls that the guard has seen in one session, which the transcript may not have yet. It holds no text of them."""

import json
import os
import re
import time
from contextlib import suppress
from typing import NamedTuple

from harness_retro.checks.guard.disk import working_folder

_KEPT_SECONDS = 7 * 86400
# Far more calls than a transcript ever lags by.
_BYTES_READ = 1 << 16


class Seen(NamedTuple):
    id: str
    epoch: float
    # The checks whose needed call it is.
    meets: list[str]


class Journal:
    def __init__(self, harness: str, session: str) -> None:
        self._harness = harness
        self._path = os.path.join(harness, ".retro", "guard", re.sub(r"[^\w-]", "_", session)[:100] + ".jsonl")

    def add(self, call_id: str, meets: list[str]) -> None:
        """Where it cannot be written, the guard refuses only once the transcript has caught up."""
        with suppress(OSError):
            if not os.path.lexists(self._path):
                _remove_old_journals(working_folder(self._harness))
            with open(self._path, "a", encoding="ascii") as stream:
                stream.write(json.dumps(Seen(call_id, time.time(), meets)) + "\n")

    def latest(self) -> list[Seen]:
        seen = []
        with suppress(OSError), open(self._path, "rb") as stream:
            stream.seek(max(0, os.path.getsize(self._path) - _BYTES_READ))
            for line in stream:
                with suppress(ValueError, TypeError):
                    seen.append(Seen._make(json.loads(line)))
        return seen


def _remove_old_journals(folder: str) -> None:
    for entry in os.scandir(folder):
        if entry.name.endswith(".jsonl") and entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
            os.unlink(entry.path)
