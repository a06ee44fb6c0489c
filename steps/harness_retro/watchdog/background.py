"""Background sessions, which the client's own supervisor runs. It restarts one that crashes, but not a failed turn."""

import json
from contextlib import suppress
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.core.limits import SMALL_FILE
from harness_retro.watchdog.records import Beat

# Seconds. The supervisor ends the process of a session that has been idle for about an hour.
_IDLE_ENOUGH = 50 * 60


def was_stopped(beat: Beat) -> bool:
    """For a background session whose process is gone: whether its owner stopped or deleted it."""
    was_idle = bool(beat.failure) and beat.ended_at - beat.at >= _IDLE_ENOUGH
    return (bool(beat.ended_at) and not was_idle) or _is_marked_stopped(Path(beat.job_dir))


def _is_marked_stopped(job: Path) -> bool:
    """The client may change this file's format, so it is only ever a reason to leave a session alone."""
    with suppress(OSError, ValueError, AttributeError, RecursionError, BadInputError):
        if not job.is_dir():
            return True
        if (state := job / "state.json").is_file():
            return bool(json.loads(read_text(state, SMALL_FILE)).get("state") == "stopped")
    return False
