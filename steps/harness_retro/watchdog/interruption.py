"""No hook fires when the owner interrupts a turn, so the transcript's end has to tell."""

import os

from harness_retro.transcripts.reader import reader
from harness_retro.watchdog.records import Beat

# Seconds. A record and a hook of one moment come in either order.
_SAME_MOMENT = 2


def was_interrupted(beat: Beat, texts: tuple[str, ...]) -> bool:
    """Whether the transcript ends with one of the interruption texts, written since the session's last hook."""
    try:
        message = reader().last_message(beat.transcript) if os.path.isfile(beat.transcript) else None
    except OSError:
        return False
    if message is None:
        return False
    moment, text = message
    at = moment.timestamp()
    if not text.startswith(texts) or at < beat.at - _SAME_MOMENT:
        return False
    # A client that is ended by a signal may abort its turn with the same words.
    return not beat.ended_at or at < beat.ended_at - _SAME_MOMENT
