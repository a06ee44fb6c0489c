"""Whether a `before` check's needed call is still due in a running session.

The client writes a transcript some time after the fact, so the needed call may have run and not be in it yet.
"""

import heapq
import re
import time
from collections.abc import Mapping
from functools import cache
from typing import Any

from harness_retro.checks.acts import Call, Surroundings, patterns_for
from harness_retro.checks.check import Check
from harness_retro.checks.conduct import effects_of, first_state
from harness_retro.checks.guard.journal import Journal
from harness_retro.transcripts.claude.running import RunningTranscript, transcripts_of

# A call that the guard saw longer ago, and that is in no transcript, is not merely late.
_LONGEST_LAG_SECONDS = 600


def is_surely_due(check: Check, payload: Mapping[str, Any], journal: Journal, surroundings: Surroundings) -> bool:
    transcripts, seen = transcripts_of(str(payload.get("transcript_path") or "")), journal.latest()
    call_id = str(payload.get("tool_use_id") or "")
    for it in seen:
        is_late = it.epoch > time.time() - _LONGEST_LAG_SECONDS and check.name in it.meets
        if is_late and not any(transcript.has_call(it.id) for transcript in transcripts):
            return False
    if not _is_nothing_missing(transcripts, call_id, {it.id for it in seen}):
        return False
    return _is_due_in(transcripts, check, call_id, surroundings)


def _is_nothing_missing(transcripts: list[RunningTranscript], call_id: str, seen: set[str]) -> bool:
    """Either the transcript has caught up with this call, or the guard has been watching since its last one."""
    if not call_id:
        # An older client gives no ids, so the journal's word on the needed calls is all there is.
        return bool(transcripts)
    if any(it.has_call(call_id) for it in transcripts):
        return True
    latest = [call for it in transcripts if (call := it.last_call())]
    return bool(latest) and max(latest, key=lambda it: it.at).id in seen


def _is_due_in(transcripts: list[RunningTranscript], check: Check, call_id: str, surroundings: Surroundings) -> bool:
    """The last call that the check names decides, so the session is read from its end."""
    patterns = [*check.needs, *check.edits, *(check.calls if check.edits else ())]

    @cache
    def sign_of(tool: str) -> re.Pattern[bytes] | None:
        """What the undecoded line of a call must have to matter. Decoding all of a long session would take too long."""
        named = patterns_for(tool, patterns)
        words = (max(filter(str.isascii, it.words), key=len, default="") if tool == "Bash" else "" for it in named)
        return re.compile("|".join(map(re.escape, words)).encode()) if named else None

    calls = (it.calls_backwards(sign_of) for it in transcripts)
    for made in heapq.merge(*calls, key=lambda it: it.at, reverse=True):
        if call_id and made.id == call_id:
            continue
        effects = effects_of(check, Call(made.tool, made.input, made.cwd), surroundings)
        if "needed" in effects and made.ending() != "refused":
            return False
        if effects and check.edits and made.ending() == "succeeded":
            return effects[-1] == "edit"
    return first_state(check) == "due"
