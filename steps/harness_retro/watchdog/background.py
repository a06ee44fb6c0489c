"""Background sessions, which the client's own supervisor runs. It restarts one that crashes, but not a failed turn.

Each has a job's folder with a `state.json`. The client may change that file's format, so nothing here needs it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_text
from harness_retro.core.limits import SMALL_FILE
from harness_retro.watchdog.records import Beat

# Seconds. The supervisor ends the process of a session that has been idle for about an hour.
_IDLE_ENOUGH = 50 * 60


def is_background(session: str, beat: Beat) -> bool:
    """A `claude -p` that a background session runs inherits the job's folder, but the job's state does not name it."""
    if not beat.job_dir:
        return False
    state = _state_of_job(beat)
    return "sessionId" not in state or session in str(state)


def was_stopped(beat: Beat) -> bool:
    """For a background session whose process is gone: whether its owner stopped or deleted it."""
    was_idle = bool(beat.failure) and beat.ended_at - beat.at >= _IDLE_ENOUGH
    if beat.ended_at and not was_idle:
        return True
    return not os.path.isdir(beat.job_dir) or _state_of_job(beat).get("state") == "stopped"


def _state_of_job(beat: Beat) -> Json:
    path = Path(beat.job_dir, "state.json")
    with suppress(OSError, ValueError, RecursionError, BadInputError):
        if path.is_file() and isinstance(state := json.loads(read_text(path, SMALL_FILE)), dict):
            return state
    return {}
