"""Looks for secrets in what a push would add, with the function that redacts transcripts."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from msgspec import Struct

from harness_retro.core.text import one_line, shorten
from harness_retro.redaction.contexts import names_a_secret
from harness_retro.redaction.redactor import REDACTED, Redactor
from harness_retro.retros.document import parse

_CONTEXT = 30
_INLINE = MarkdownIt("commonmark")
# The client's ids, which the retro copies. An owner's pattern for UUIDs or for long words would match them too.
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_ID = rf"{_UUID}|(?:toolu|srvtoolu|call)_[\w-]{{1,60}}|(?:agent-)?[\da-f]{{7,17}}"
# They are passed over only where the retro writes them, so the same UUID in a quotation is still refused.
_ID_KEYS = ("session", "tool_use_id", "agent_id")
_CANDIDATE_MARK = rf"<!-- id: (?:{_ID}) -->"
_EXAMPLE_ID = rf"(?m)^(- \d{{4}}-\d\d-\d\d \d\d:\d\d) \(`(?:{_ID})(?:/\d+)?`\)"
# The client names a transcript after its session, and the retro names those that it could not read.
_TRANSCRIPT_NAME = rf"{_UUID}(?=\.jsonl\b|[\\/]subagents\b)"


class Secret(Struct, frozen=True):
    line: int
    # What stands before it. The secret itself is never shown.
    excerpt: str


class _Passage(Struct, frozen=True):
    line: int
    text: str


def find_secrets(
    name: str, text: str, published: str, invented_inputs: list[Any], redact: Redactor
) -> Iterator[Secret]:
    """Skips what is in `published`, the file as the remote has it, and the labels' `invented_inputs`."""
    known = {passage.text for passage in _passages(name, published, [])}
    for passage in _passages(name, text, invented_inputs):
        if passage.text not in known and (redacted := redact(passage.text)) != passage.text:
            same = sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, passage.text, redacted)))
            before = redacted[: redacted.find(REDACTED, max(0, same - len(REDACTED) + 1))]
            excerpt = shorten(one_line(before)[::-1], _CONTEXT)[::-1]
            lines_down = before.count("\n") if name.endswith(".md") else 0
            yield Secret(passage.line + lines_down, f"{excerpt}{' ' * before[-1:].isspace()}{REDACTED}".strip())


def _passages(name: str, text: str, invented_inputs: list[Any]) -> Iterator[_Passage]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if name.endswith(".md"):
        yield from _markdown(text)
    elif name.endswith(".jsonl"):
        for number, line in enumerate(text.split("\n"), start=1):
            yield from _json(line, number, invented_inputs if "corpus" in name else [])
    else:
        yield from _json(text, 1, invented_inputs if "hook-labels" in name else [])


def _markdown(text: str) -> Iterator[_Passage]:
    document = parse(re.sub(_EXAMPLE_ID, r"\1", re.sub(_CANDIDATE_MARK, "<!-- id -->", text)))
    own_lines = [re.sub(r"<!--\s*key:", "<!--", line) for line in document.lines]
    for number in (number for _, span in document.blocks for number in range(span.start, span.end)):
        own_lines[number] = ""
        yield from (_Passage(number + 1, piece) for piece in _pieces(document.lines[number]))
    own = "\n".join(own_lines)
    for paragraph in re.finditer(r"(?:.+\n?)+", own):
        yield _Passage(own.count("\n", 0, paragraph.start()) + 1, paragraph[0].rstrip())


def _pieces(generated_line: str) -> list[str]:
    """The line's visible text, cut after each code span, so that our words after `--token` are not its value."""
    pieces = [""]
    for token in _INLINE.parseInline(generated_line)[0].children or ():
        is_a_transcript = token.type == "code_inline" and re.fullmatch(rf"{_UUID}\.jsonl", token.content)
        pieces[-1] += "" if is_a_transcript else token.content or " ".join(["", *map(str, token.attrs.values()), ""])
        if token.type == "code_inline" and token.content.replace(REDACTED, ""):
            pieces.append("")
    return pieces


def _json(text: str, first_line: int, invented_inputs: list[Any]) -> Iterator[_Passage]:
    """Each string on its own, because that is how they were redacted."""
    try:
        pending: list[tuple[tuple[str, ...], Any]] = [((), json.loads(text))]
    except ValueError:
        yield _Passage(first_line, text)
        return
    while pending:
        path, value = pending.pop()
        key = path[-1] if path else ""
        if key == "input" and value in invented_inputs:
            continue
        if isinstance(value, dict):
            pending += [((*path, name), item) for name, item in reversed(value.items())]
            pending += [((*path, ""), _without_own_id(name, path)) for name in value]
        elif isinstance(value, list):
            pending += [(path, item) for item in reversed(value)]
        elif isinstance(value, str) and not (len(path) == 1 and key in _ID_KEYS and re.fullmatch(_ID, value)):
            place = max(text.find(json.dumps(value, ensure_ascii=escaped)) for escaped in (False, True))
            named = f'{key}: "{value}"' if value and names_a_secret(key) else value
            yield _Passage(first_line + text.count("\n", 0, max(place, 0)), named)


def _without_own_id(key: str, path: tuple[str, ...]) -> str:
    """A key of the object at `path`. Labels are keyed by candidates' ids, and unreadable transcripts by their paths."""
    if path == ("labels",) and re.fullmatch(_ID, key):
        return ""
    return re.sub(_TRANSCRIPT_NAME, "", key) if path == ("sources", "unreadable") else key
