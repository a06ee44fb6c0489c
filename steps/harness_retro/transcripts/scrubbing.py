"""Redacts every text in a file's notes and log. Nothing reaches the event store but through here.

A field is redacted because of its type, so a new one is covered without a word here. Those that need their context,
or are cut afterwards, have a function of their own.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from enum import Enum
from functools import cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from msgspec.structs import fields, replace

from harness_retro.redaction.redactor import REDACTED, Redactor, removed_from, without
from harness_retro.transcripts.capping import capped, is_long
from harness_retro.transcripts.error_lines import complaint_in, has_complaint, telling_lines
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.log import Ending, HookRun, Log, LoggedCall, PathOrigin
from harness_retro.transcripts.notes import (
    ActionNote,
    FailedCommand,
    Failure,
    FirstAction,
    FirstReply,
    FullCall,
    Id,
    Input,
    LastAction,
    Message,
    Note,
    Notes,
    SkillUse,
)
from harness_retro.transcripts.reader import reader

# A folder such as `hooks` is no secret, even where it follows `grep token:`.
_PLAIN_NAME = re.compile(r".{0,3}|[a-z]{1,8}")
# Characters kept of what the agent says and does first after a message.
_OPENING = 200


def scrub(notes: Notes, log: Log, redactor: Redactor, origins: Sequence[PathOrigin] = ()) -> None:
    redact = _Remembering(redactor)
    _scrub_paths(origins, redact)
    _scrub_all([notes, log], redact)
    for logged in log.calls:
        if is_long(logged.call.input):
            _cut(logged, logged.call.input)


def shrink(logged: LoggedCall, redact: Redactor) -> None:
    """For a reader to call on each call that has ended, so that it does not hold every written file until `scrub`."""
    if logged.error:
        # A program may repeat a secret argument in its error, where nothing marks it as one.
        texts = (text for text in logged.call.input.values() if type(text) is str)
        logged.error = without([it for text in texts for it in removed_from(text, redact(text))], logged.error)
    if is_long(logged.call.input):
        _cut(logged, redact.value(logged.call.input))


def _cut(logged: LoggedCall, redacted: Input) -> None:
    # A failure in the story shares the call, and keeps its whole input for the replay of hooks.
    call, arguments = logged.call, capped(redacted)
    is_redacted, is_cut = call.is_redacted or redacted != call.input, call.is_cut or arguments != redacted
    logged.call = replace(call, input=arguments, is_redacted=is_redacted, is_cut=is_cut)


class _Remembering(Redactor):
    """Folders, tools, keys and hooks' commands repeat all through a file, and each is redacted once."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor, self._known = redactor, dict[str, str]()

    def __call__(self, text: str) -> str:
        if (clean := self._known.get(text)) is None:
            clean = self._known[text] = self._redactor(text)
        return clean


def _scrub_all(notes: Iterable[Note | None], redact: Redactor) -> None:
    """Field by field over all the notes of a class, because most fields have few different values."""
    by_class = defaultdict[type, list[Any]](list)
    for note in notes:
        by_class[type(note)].append(note)
    by_class.pop(NoneType, None)
    for kind, alike in by_class.items():
        if kind in _SPECIAL:
            for note in alike:
                _SPECIAL[kind][0](note, redact)
        for name, shape in _text_fields(kind):
            _scrub_field(alike, name, shape, redact)


def _scrub_field(notes: list[Any], name: str, shape: str, redact: Redactor) -> None:
    values = list(map(attrgetter(name), notes))
    if shape == "note":
        _scrub_all(values, redact)
    elif shape == "notes":
        _scrub_all([it for held in values for it in (held.values() if type(held) is dict else held)], redact)
    elif shape == "text":
        if changed := {text: clean for text in set(values) if (clean := redact(text)) != text}:
            for note, text in zip(notes, values, strict=True):
                setattr(note, name, changed.get(text, text))
    elif shape == "texts":
        if any(redact(text) != text for text in set().union(*values)):
            for note, texts in zip(notes, values, strict=True):
                setattr(note, name, type(texts)(map(redact, texts)))
    else:
        for note, value in zip(notes, values, strict=True):
            setattr(note, name, redact.value(value))


@cache
def _text_fields(kind: type) -> list[tuple[str, str]]:
    """The name and shape of each field that may hold text. A tally is left out, since it is made anew afterwards."""
    done = (*_SPECIAL[kind][1:],) if kind in _SPECIAL else ("tally",) if kind is Notes else ()
    return [(it.name, shape) for it in fields(kind) if it.name not in done and (shape := _shape_of(it.type))]


def _shape_of(kind: Any) -> str | None:
    origin, parts = get_origin(kind), [it for it in get_args(kind) if it not in (NoneType, Ellipsis)]
    if kind in (Id, int, bool, float, datetime) or (isinstance(kind, type) and issubclass(kind, Enum)):
        return None
    if kind is str:
        return "text"
    if isinstance(kind, type) and issubclass(kind, Note):
        return "note"
    shapes = set(map(_shape_of, parts))
    if shapes == {None}:
        return None
    if origin in (Union, UnionType) and shapes == {"note"}:
        return "note"
    if (origin in (list, tuple) and shapes == {"note"}) or (origin is dict and parts[0] is Id and "note" in shapes):
        return "notes"
    if origin in (list, tuple) and shapes == {"text"}:
        return "texts"
    if kind is Any or (origin in (Union, UnionType, list, dict) and all(map(_is_json, parts))):
        return "json"
    raise TypeError(f"scrubbing.py does not know how to redact a field of the type {kind}")


def _is_json(kind: Any) -> bool:
    return get_origin(kind) is not tuple and _shape_of(kind) in (None, "text", "texts", "json")


def _scrub_action(note: ActionNote, redact: Redactor) -> None:
    """Redacts the two as they are shown, because the tool's name may mark the subject as secret: `set_token: …`."""
    action = Action(note.tool, note.subject)
    shown = str(action)
    if (clean := redact(shown)[: _OPENING if type(note) is FirstAction else None]) != shown:
        action = action.shown_as(clean)
        note.tool, note.subject = action.tool, action.subject


def _scrub_first_reply(reply: FirstReply, redact: Redactor) -> None:
    reply.text = redact(reply.text)[:_OPENING]


def _scrub_typed_skill(message: Message, redact: Redactor) -> None:
    message.command, message.argument = _scrubbed_use(message.command, message.argument, redact)


def _scrub_called_skill(use: SkillUse, redact: Redactor) -> None:
    use.name, use.argument = _scrubbed_use(use.name, use.argument, redact)


def _scrubbed_use(name: str, arguments: str, redact: Redactor) -> tuple[str, str]:
    """A skill's name and its first argument. They are redacted together, for the sake of `/set-token …`."""
    name = redact(name)
    words = redact(f"{name} {arguments}").split()[len(name.split()) :] if arguments else []
    return name, words[0] if words else ""


def _scrub_complaint(failed: FailedCommand, redact: Redactor) -> None:
    # Lines are picked only after redaction, because a secret may be told by the lines around it.
    failed.complaint = complaint_in(redact(failed.complaint)) if has_complaint(failed.complaint) else ""


def _scrub_failure(failure: Failure, redact: Redactor) -> None:
    failure.text = reader().redact_error(failure.text, redact)


def _scrub_error(logged: LoggedCall | HookRun, redact: Redactor) -> None:
    if logged.error:
        logged.error = telling_lines(reader().redact_error(logged.error, redact), logged.ending is Ending.HIDDEN_ERROR)


def _scrub_input(call: FullCall, redact: Redactor) -> None:
    arguments = redact.value(call.input)
    call.is_redacted |= arguments != call.input
    call.input = _storable(arguments)
    # As with an action, the tool's name may mark its subject as secret.
    for key, value in call.input.items() if call.tool.startswith("mcp__") else ():
        if type(value) is str and redact(f"{call.tool}: {value}") == f"{call.tool}: {REDACTED}" != value:
            call.input[key], call.is_redacted = REDACTED, True


def _storable(value: Any) -> Any:
    """Whole numbers past 64 bits become floats, because the store could not write them."""
    if isinstance(value, dict):
        return {key: item if type(item) is str else _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_storable, value))
    return float(str(value)) if type(value) is int and abs(value) >= 10**18 else value


def _scrub_paths(origins: Sequence[PathOrigin], redact: Redactor) -> None:
    """Where redaction changes a command, its paths keep only the parts that are still in the redacted command.

    A path cannot be judged alone: in `grep token: 3fa8…` the secret becomes a path, without the word that marks it.
    """
    for call, cwd, subject in origins:
        if redact(cwd) != cwd or redact(subject) != subject:
            kept = f"{redact(cwd)} {redact(subject)}".lower()
            call.paths = tuple(
                "/".join(part if part.lower() in kept or _PLAIN_NAME.fullmatch(part) else REDACTED for part in parts)
                for parts in (path.split("/") for path in call.paths)
            )


# By class: its own function, and the fields that this redacts.
_SPECIAL: dict[type, tuple[Callable[[Any, Redactor], None], *tuple[str, ...]]] = {
    LastAction: (_scrub_action, "tool", "subject"),
    FirstAction: (_scrub_action, "tool", "subject"),
    FirstReply: (_scrub_first_reply, "text"),
    Message: (_scrub_typed_skill, "command", "argument"),
    SkillUse: (_scrub_called_skill, "name", "argument"),
    FailedCommand: (_scrub_complaint, "complaint"),
    Failure: (_scrub_failure, "text"),
    FullCall: (_scrub_input, "input"),
    LoggedCall: (_scrub_error, "error"),
    HookRun: (_scrub_error, "error"),
}
