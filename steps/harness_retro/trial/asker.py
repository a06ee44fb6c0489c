"""Asks one side's hooks about a past call, or says why an answer would prove nothing."""

import os
import threading
import uuid
from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.scratch import require_room
from harness_retro.core.system import IS_UNIX
from harness_retro.harness.hooks import Handler
from harness_retro.hooks.replay.asking import ask
from harness_retro.hooks.replay.decision import STOPPING, Answer
from harness_retro.hooks.replay.doubts import NOT_ON_WINDOWS
from harness_retro.hooks.replay.selection import name_of
from harness_retro.trial.change import Side
from harness_retro.trial.needs import needs_of
from harness_retro.trial.past_calls import PastCall
from harness_retro.trial.sandboxes import Sandboxes, has_a_branch

# A hook that hangs would otherwise hold up each of thousands of calls.
_MOST_TIMEOUTS = 10
_VERBS = {"deny": "refuses", "ask": "asks about"}


class Unknown(Struct, frozen=True):
    """Why a call cannot be judged."""

    # docs/try.md lists them.
    reason: str
    detail: str


class Asker:
    def __init__(self, side: Side, folder: Path, stop: threading.Event) -> None:
        self._setup, self._folder, self._stop = side.setup, folder, stop
        self._needs = {it.identity: needs_of(it, side.setup) for it in side.setup.client.handlers}
        self._timeouts = Counter[Hashable]()
        self._lock = threading.Lock()

    def may_rewrite(self, handler: Handler) -> bool:
        return "updatedInput" in self._needs[handler.identity].code

    def obstacle(self, handler: Handler, past: PastCall) -> Unknown | None:
        """What can be told without starting the hook."""
        name, needs = name_of(handler), self._needs[handler.identity]
        if handler.type != "command":
            return Unknown("handler", f"{name} cannot be replayed")
        if not IS_UNIX:
            return Unknown("handler", f"{name} was not asked: {NOT_ON_WINDOWS}")
        if gap := needs.gap_in(past.gaps):
            return Unknown(gap[1], f"{name} may read their `{gap[0]}`, which was {gap[1]} when it was stored")
        if self._timeouts[handler.identity] >= _MOST_TIMEOUTS:
            return Unknown("timeout", f"{name} timed out {_MOST_TIMEOUTS} times, and was not asked again")
        return None

    def answer(self, handler: Handler, past: PastCall) -> Answer | Unknown:
        if obstacle := self.obstacle(handler, past):
            return obstacle
        call, needs = past.call, self._needs[handler.identity]
        looks_around = needs.looks_at_files or (needs.asks_for_the_branch and not has_a_branch(call))
        try:
            with self._lock:
                sandboxes = self._sandboxes
            transcript = _stand_in_transcript(self._folder) if needs.names_the_transcript else None
            bare = furnished = ask(handler, call, sandboxes.bare(call), self._stop, transcript)
            if transcript and _was_read(transcript):
                return Unknown("files", f"{bare.by} reads the session's transcript, which a replay does not have")
            if looks_around and not bare.has_timed_out:
                furnished = ask(handler, call, sandboxes.furnished(call, needs), self._stop)
        except (OSError, ValueError, BadInputError) as error:
            require_room(self._folder, str(error))
            return Unknown("files", f"their folder cannot be laid out: {error}")
        self._timeouts[handler.identity] += bare.has_timed_out
        if _verb(bare) != _verb(furnished):
            without, with_them = _verb(bare), _verb(furnished)
            return Unknown(
                "files", f"{bare.by} {without} them in an empty project, and {with_them} them in one with files"
            )
        if furnished.lacks_a_file and (furnished.fault or furnished.decision in STOPPING):
            return Unknown(
                "files", f"{bare.by} looks for a file that a replay lacks: {furnished.fault or furnished.message}"
            )
        return furnished if bare.fault else bare

    @cached_property
    def _sandboxes(self) -> Sandboxes:
        return Sandboxes(self._setup, self._folder)


def _stand_in_transcript(folder: Path) -> Path:
    """It was last read in 1970, so a later time shows that the hook has read it. Many name it and never do."""
    path = folder / f"{uuid.uuid4()}.jsonl"
    path.write_text("{}\n", encoding="utf-8")
    os.utime(path, (0, 1))
    return path


def _was_read(transcript: Path) -> bool:
    """Also True on a disk that keeps no such times, where our own reading leaves none either."""
    was_read = transcript.stat().st_atime > 0
    transcript.read_bytes()
    keeps_times = transcript.stat().st_atime > 0
    transcript.unlink()
    return was_read or not keeps_times


def _verb(answer: Answer) -> str:
    return _VERBS.get(answer.decision, "passes")
