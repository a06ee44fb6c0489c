"""The calls of a session that is still running, the latest first. It is for the guard, so it loads no library."""

import json
import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

Ending = Literal["unanswered", "succeeded", "failed", "refused"]

# With its quotes bare, neither can stand inside a text.
_CALL, _TYPED_SKILL = b'"tool_use"', b"<command-name>"
_TOOL_NAME = re.compile(rb'"name": ?"([^"\\]{1,200})"')
_SKILL_NAME = re.compile(r"<command-name>/?([^<\s]+)</command-name>")
_REFUSAL = re.compile(r"(?!Exit code).{0,200}?(?:hook|BLOCKED|denied|doesn't want|[Pp]ermission|Cancelled|Sibling)")


class MadeCall(NamedTuple):
    id: str
    at: str
    tool: str
    input: dict[str, Any]
    cwd: str
    # It is looked up only for the few calls that matter.
    ending: Callable[[], Ending]


class RunningTranscript:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as stream:
            self._data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)

    def has_call(self, call_id: str) -> bool:
        """Records of hook runs name a call too, under other keys."""
        quoted = json.dumps(call_id).encode()
        return bool(call_id) and any(_CALL in line for _, line in self._lines_with(quoted))

    def calls_backwards(self, sign_of: Callable[[str], re.Pattern[bytes] | None]) -> Iterator[MadeCall]:
        """`sign_of` gives for a tool what the line of a wanted call has, or None. A typed skill counts as a call."""
        typed = list(self._typed_skills()) if sign_of("Skill") else []
        for end, line in self._lines_with(_CALL):
            signs = (sign_of(name.decode(errors="replace")) for name in _TOOL_NAME.findall(line))
            if not any(sign and sign.search(line) for sign in signs):
                continue
            for call in self._calls_in(line, end):
                while typed and typed[0].at >= call.at:
                    yield typed.pop(0)
                yield call
        yield from typed

    def last_call(self) -> MadeCall | None:
        return next((call for end, line in self._lines_with(_CALL) for call in self._calls_in(line, end)), None)

    def _calls_in(self, line: bytes, end: int) -> Iterator[MadeCall]:
        record, blocks = _decoded(line)
        for block in reversed(blocks):
            if block.get("type") == "tool_use" and isinstance(block.get("input"), dict):
                call_id = str(block.get("id"))

                def ending(call_id: str = call_id) -> Ending:
                    return self._ending(call_id, end)

                at, cwd = str(record.get("timestamp") or ""), str(record.get("cwd") or "/")
                yield MadeCall(call_id, at, str(block.get("name")), block["input"], cwd, ending)

    def _typed_skills(self) -> Iterator[MadeCall]:
        for _, line in self._lines_with(_TYPED_SKILL):
            record, blocks = _decoded(line)
            texts = (str(block.get("text")) for block in blocks if record.get("type") == "user")
            for name in (name for text in texts for name in _SKILL_NAME.findall(text)):
                yield MadeCall("", str(record.get("timestamp")), "Skill", {"skill": name}, "/", lambda: "succeeded")

    def _ending(self, call_id: str, start: int) -> Ending:
        data, quoted = self._data, json.dumps(call_id).encode()
        while (found := data.find(quoted, start)) >= 0:
            start, line = self._line_at(found)
            for block in _decoded(line)[1]:
                if block.get("tool_use_id") == call_id:
                    content = block.get("content")
                    text = content if isinstance(content, str) else json.dumps(content)
                    return "succeeded" if not block.get("is_error") else "refused" if _REFUSAL.match(text) else "failed"
        return "unanswered"

    def _lines_with(self, part: bytes) -> Iterator[tuple[int, bytes]]:
        """The last first, each with the offset of its end."""
        limit = len(self._data)
        while (found := self._data.rfind(part, 0, limit)) >= 0:
            end, line = self._line_at(found)
            limit = end - len(line)
            yield end, line

    def _line_at(self, offset: int) -> tuple[int, bytes]:
        end = self._data.find(b"\n", offset)
        end = len(self._data) if end < 0 else end
        return end, self._data[self._data.rfind(b"\n", 0, offset) + 1 : end]


def transcripts_of(path: str) -> list[RunningTranscript]:
    """The session's own and its subagents'. None at all while its own is absent or empty."""
    # In a subagent, a client may name that agent's file.
    folder = re.sub(r"[\\/]subagents[\\/].*|\.jsonl$", "", os.path.expanduser(path))
    try:
        found = [RunningTranscript(f"{folder}.jsonl" if os.path.exists(f"{folder}.jsonl") else path)]
    except (OSError, ValueError):
        return []
    for inner, _, names in os.walk(os.path.join(folder, "subagents")):
        for name in names:
            with suppress(OSError, ValueError):
                found += [RunningTranscript(os.path.join(inner, name))] if name.endswith(".jsonl") else []
    return found


def _decoded(line: bytes) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A record and the blocks of its message. Both are empty for a line that is only half written."""
    try:
        record = json.loads(line)
        # Older clients put a subagent's records into its parent's file, inside their own.
        told = record["data"]["message"] if record.get("type") == "progress" else record
        content = told["message"]["content"]
        blocks = [{"text": content}] if isinstance(content, str) else content
        return record, [block for block in blocks if isinstance(block, dict)]
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}, []
