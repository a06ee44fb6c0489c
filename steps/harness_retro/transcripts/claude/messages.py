"""Parts a message on the owner's side from the `<tag>…</tag>` blocks that the client puts in front of it."""

import re
from datetime import datetime

from harness_retro.transcripts.notes import Id, Message

_OPENING_TAG = re.compile(r"\s*+<([\w-]++)(?:\s[^<>]{0,500}+)?>")
_COMMAND_TAGS = ("command-name", "command-message")
# What the owner pasted is part of their message.
_PASTE = re.compile(r"\s*+<pasted_content[\s>]")
_WHOLE_PASTE = re.compile(r"<pasted_content(?:\s[^<>]{0,100}+)?>(.*?)(?:</pasted_content[^<>]{0,100}+>|\Z)", re.DOTALL)
_COMMAND_NAME = re.compile(r"<command-name>\s*+/?([^<\s]++)\s*+</command-name>")
_FIRST_ARGUMENT = re.compile(r"<command-args>\s*+([^<\s]*)")


def note_message(identity: Id, at: datetime, turn_number: int, text: str, has_image: bool) -> Message | None:
    """None if no setting could make it a prompt or a skill. The blocks' content is not the owner's, and is dropped."""
    tags, position, command, argument = [], 0, "", ""
    while (tag := _OPENING_TAG.match(text, position)) and not _PASTE.match(text, position):
        if tag[1] in _COMMAND_TAGS:
            name, first = _COMMAND_NAME.search(text, position), _FIRST_ARGUMENT.search(text, position)
            command, argument = name[1] if name else "", first[1] if first else ""
            break
        closing = f"</{tag[1]}>"
        if (end := text.find(closing, tag.end())) < 0:
            break
        tags.append(tag[1])
        position = end + len(closing)
    text = text[position:].strip()
    if command:
        return Message(identity, at, turn_number, tags, "", command, argument)
    if (text.startswith("<") and not _PASTE.match(text)) or not (text or has_image):
        return None
    return Message(identity, at, turn_number, tags, _WHOLE_PASTE.sub(_as_code, text).strip(), "", "")


def _as_code(paste: re.Match[str]) -> str:
    """Marked as code, so that redaction sees it beside the owner's words and no signal takes it for those."""
    text = paste[1].strip("\r\n")
    return f"\n```\n{text}\n```\n" if "\n" in text or "`" in text else f"`{text}`"
