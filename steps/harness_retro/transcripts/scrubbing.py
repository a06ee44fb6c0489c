"""Redacts every text in a file's notes. Nothing reaches the event store but through here."""

import re
from collections.abc import Sequence
from typing import Any

from harness_retro.redaction.redactor import REDACTED, Redactor
from harness_retro.transcripts.complaints import complaint_in, has_complaint
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.notes import (
    ActionNote,
    Entry,
    FailedCommand,
    Failure,
    FirstAction,
    FirstReply,
    FullCall,
    LastAction,
    LastReply,
    Message,
    Notes,
    PathOrigin,
    SkillUse,
)
from harness_retro.transcripts.reader import reader

# A folder such as `hooks` is no secret, even where it follows `grep token:`.
_PLAIN_NAME = re.compile(r".{0,3}|[a-z]{1,8}")
# Characters kept of what the agent says and does first after a message.
_OPENING = 200


def scrub(notes: Notes, redact: Redactor, origins: Sequence[PathOrigin] = ()) -> None:
    _scrub_paths(origins, redact)
    _scrub_names(notes, redact)
    for entry in notes.story:
        _scrub_entry(entry, redact)
    for call in notes.state.unanswered.values():
        _scrub_full_call(call, redact)


def _scrub_entry(entry: Entry, redact: Redactor) -> None:
    match entry:
        case LastReply():
            entry.text = redact(entry.text)
        case FirstReply():
            entry.text = redact(entry.text)[:_OPENING]
        case LastAction():
            _scrub_action(entry, redact, limit=None)
        case FirstAction():
            _scrub_action(entry, redact, limit=_OPENING)
        case Message():
            entry.text, entry.tags = redact(entry.text), list(map(redact, entry.tags))
            entry.command, entry.argument = _scrubbed_use(entry.command, entry.argument, redact)
        case FailedCommand():
            entry.command = redact(entry.command)
            # The line is cut out only after redaction, because a secret may be told by the lines around it.
            entry.complaint = complaint_in(redact(entry.complaint)) if has_complaint(entry.complaint) else ""
        case Failure():
            entry.text = reader().redact_error(entry.text, redact)
            entry.denial_kind, entry.feedback = redact(entry.denial_kind), redact(entry.feedback)
            _scrub_full_call(entry.call, redact)
        case SkillUse():
            entry.name, entry.argument = _scrubbed_use(entry.name, entry.argument, redact)


def _scrub_action(note: ActionNote, redact: Redactor, limit: int | None) -> None:
    """Redacts the two as they are shown, because the tool's name may mark the subject as secret: `set_token: …`."""
    action = Action(note.tool, note.subject)
    shown = str(action)
    if (clean := redact(shown)[:limit]) != shown:
        action = action.shown_as(clean)
        note.tool, note.subject = action.tool, action.subject


def _scrubbed_use(name: str, arguments: str, redact: Redactor) -> tuple[str, str]:
    """A skill's name and its first argument. They are redacted together, for the sake of `/set-token …`."""
    name = redact(name)
    words = redact(f"{name} {arguments}").split()[len(name.split()) :] if arguments else []
    return name, words[0] if words else ""


def _scrub_paths(origins: Sequence[PathOrigin], redact: Redactor) -> None:
    """Where redaction changes a command, its paths keep only the parts that are still in the redacted command.

    A path cannot be judged alone: in `grep token: 3fa8…` the secret becomes a path, without the word that marks it.
    """
    changed = redact.changes({text for _, cwd, subject in origins for text in (cwd, subject)})
    for call, cwd, subject in origins if changed else ():
        if cwd in changed or subject in changed:
            kept = f"{changed.get(cwd, cwd)} {changed.get(subject, subject)}".lower()
            call.paths = tuple(
                "/".join(part if part.lower() in kept or _PLAIN_NAME.fullmatch(part) else REDACTED for part in parts)
                for parts in (path.split("/") for path in call.paths)
            )


def _scrub_names(notes: Notes, redact: Redactor) -> None:
    """Models, tools and paths repeat often and seldom hold a secret, so each is looked at once."""
    state, calls = notes.state, notes.calls
    names = {state.cwd, state.permission_mode, *[turn.model for turn in notes.turns]}
    names.update([call.tool for call in calls], [call.model for call in calls], *[call.paths for call in calls])
    if not (changed := redact.changes(names)):
        return

    def clean(name: str) -> str:
        return changed.get(name, name)

    state.cwd, state.permission_mode = clean(state.cwd), clean(state.permission_mode)
    for turn in notes.turns:
        turn.model = clean(turn.model)
    for call in calls:
        call.tool, call.model, call.paths = clean(call.tool), clean(call.model), tuple(map(clean, call.paths))


def _scrub_full_call(call: FullCall, redact: Redactor) -> None:
    arguments = redact.value(call.input)
    call.is_redacted |= arguments != call.input
    call.input = _storable(arguments)
    names = (call.cwd, call.tool, call.branch, call.permission_mode, call.agent_id)
    changed = redact.changes(names)
    call.cwd, call.tool, call.branch, call.permission_mode, call.agent_id = map(changed.get, names, names)


def _storable(value: Any) -> Any:
    """Whole numbers past 64 bits become floats, because the store could not write them."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return float(str(value)) if type(value) is int and abs(value) >= 10**18 else value
