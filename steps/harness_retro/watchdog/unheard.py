"""What happened in a session that its hook did not record, so that the transcript's end has to tell.

No hook fires when the owner interrupts a turn or sends it to the background, and none can write to a full disk.
"""

import os

import msgspec
from msgspec.structs import replace

from harness_retro.transcripts.ending import Ending
from harness_retro.transcripts.reader import reader
from harness_retro.watchdog.failures import read_failure
from harness_retro.watchdog.records import Beat, Failure

# Seconds. A record and a hook of one moment come in either order.
_SAME_MOMENT = 2
# Seconds for which a client may still write after its last hook, as when it shuts down.
_WINDING_DOWN = 10


def ending_of(beat: Beat) -> Ending | None:
    """None also where the session is over, since the transcripts of weeks would be read in every cycle."""
    if beat.has_left or (beat.turn in ("finished", "idle") and not beat.awaits and beat.ended_at):
        return None
    try:
        return reader().read_ending(beat.transcript) if os.path.isfile(beat.transcript) else None
    except OSError:
        return None


def was_interrupted(beat: Beat, ending: Ending, texts: tuple[str, ...]) -> bool:
    """Whether the transcript ends with one of the interruption texts, written since the session's last hook."""
    if beat.turn != "working" or not _is_interruption(ending, texts) or ending.at < beat.at - _SAME_MOMENT:
        return False
    # A client that is ended by a signal may abort its turn with the same words.
    return not beat.ended_at or ending.at < beat.ended_at - _SAME_MOMENT


def caught_up(beat: Beat, ending: Ending, interruptions: tuple[str, ...]) -> Beat:
    """The heartbeat as it would be if the hook had recorded the ending."""
    if ending.kind == "moved":
        return replace(beat, has_left=True, ended_at=ending.at or beat.at)
    is_in_turn = beat.turn == "working"
    if ending.at <= beat.at + (0 if is_in_turn else _WINDING_DOWN) or _is_interruption(ending, interruptions):
        return beat
    later = replace(beat, at=ending.at, asker="", awaits="", failure=None)
    if ending.kind == "answer":
        return replace(later, turn="finished", worked_at=ending.at)
    if ending.kind == "error":
        failure = msgspec.convert(read_failure(ending.error, ending.text, ending.at), Failure)
        return replace(later, turn="failed", failure=failure)
    if is_in_turn and not 0 < beat.ended_at < ending.at - _WINDING_DOWN:
        return beat
    # A turn began unheard, so perhaps in a process that we do not know, and which may still be at work.
    return replace(later, turn="working", ended_at=0, processes=())


def _is_interruption(ending: Ending, texts: tuple[str, ...]) -> bool:
    return ending.kind == "prompt" and ending.text.startswith(texts)
