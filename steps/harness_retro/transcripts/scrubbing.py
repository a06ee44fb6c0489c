"""Redacts every text in a file's notes. Nothing reaches the event store but through here."""

import re
from collections.abc import Sequence
from typing import Any

from harness_retro.redaction.redactor import REDACTED, Redactor
from harness_retro.transcripts.calls import Origin
from harness_retro.transcripts.complaints import complaint_in
from harness_retro.transcripts.notes import (
    Action,
    Attempt,
    FailedCommand,
    Failure,
    FirstAction,
    FirstReply,
    Message,
    Notes,
    Reply,
    SkillUse,
)
from harness_retro.transcripts.refusals import redact_refusal

# A folder such as `hooks` is no secret, even where it follows `grep token:`.
_PLAIN_NAME = re.compile(r".{0,3}|[a-z]{1,8}")
# Characters kept of what the agent says and does first after a message.
_OPENING = 200


def scrub(notes: Notes, redact: Redactor, origins: Sequence[Origin] = ()) -> None:
    _scrub_paths(origins, redact)
    _scrub_names(notes, redact)
    for entry in notes.story:
        match entry:
            case Reply() | Action():
                entry.text = redact(entry.text)
            case FirstReply() | FirstAction():
                entry.text = redact(entry.text)[:_OPENING]
            case Message():
                entry.text, entry.tags = redact(entry.text), list(map(redact, entry.tags))
                entry.command, entry.argument = _scrubbed_use(entry.command, entry.argument, redact)
            case FailedCommand():
                entry.command, entry.complaint = redact(entry.command), complaint_in(redact(entry.complaint))
            case Failure():
                entry.text = redact_refusal(entry.text, redact)
                entry.denial_kind, entry.feedback = redact(entry.denial_kind), redact(entry.feedback)
                _scrub_attempt(entry.call, redact)
            case SkillUse():
                entry.name, entry.argument = _scrubbed_use(entry.name, entry.argument, redact)
    for attempt in notes.thread.unanswered.values():
        _scrub_attempt(attempt, redact)


def _scrubbed_use(name: str, arguments: str, redact: Redactor) -> tuple[str, str]:
    """A skill's name and its first argument, which the name may show to be a secret: `/set-token …`."""
    name = redact(name)
    words = redact(f"{name} {arguments}").split()[len(name.split()) :] if arguments else []
    return name, words[0] if words else ""


def _scrub_paths(origins: Sequence[Origin], redact: Redactor) -> None:
    """A path may be a secret that has lost its context or its letter case. Only parts that its origin keeps stay."""
    changed = redact.changes({text for _, cwd, subject in origins for text in (cwd, subject)})
    for call, cwd, subject in origins if changed else ():
        if cwd in changed or subject in changed:
            kept = f"{changed.get(cwd, cwd)} {changed.get(subject, subject)}".lower()
            call.paths = tuple(
                "/".join(part if part.lower() in kept or _PLAIN_NAME.fullmatch(part) else REDACTED for part in parts)
                for parts in (path.split("/") for path in call.paths)
            )


def _scrub_names(notes: Notes, redact: Redactor) -> None:
    thread, calls = notes.thread, notes.calls
    names = {thread.cwd, thread.permission_mode, *[turn.model for turn in notes.turns]}
    names.update([call.tool for call in calls], [call.model for call in calls], *[call.paths for call in calls])
    if not (changed := redact.changes(names)):
        return

    def clean(name: str) -> str:
        return changed.get(name, name)

    thread.cwd, thread.permission_mode = clean(thread.cwd), clean(thread.permission_mode)
    for turn in notes.turns:
        turn.model = clean(turn.model)
    for call in calls:
        call.tool, call.model, call.paths = clean(call.tool), clean(call.model), tuple(map(clean, call.paths))


def _scrub_attempt(attempt: Attempt, redact: Redactor) -> None:
    arguments = redact.value(attempt.input)
    attempt.is_redacted |= arguments != attempt.input
    attempt.input = _storable(arguments)
    names = (attempt.cwd, attempt.tool, attempt.branch, attempt.permission_mode, attempt.agent_id)
    changed = redact.changes(names)
    attempt.cwd, attempt.tool, attempt.branch, attempt.permission_mode, attempt.agent_id = map(
        changed.get, names, names
    )


def _storable(value: Any) -> Any:
    """Whole numbers past 64 bits become floats, because the store could not write them."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return float(str(value)) if type(value) is int and abs(value) >= 10**18 else value
