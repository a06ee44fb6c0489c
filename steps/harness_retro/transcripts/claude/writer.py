"""Writes invented transcripts in Claude Code's format, for the demo and the tests."""

import itertools
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from harness_retro.core.files import Json, json_bytes
from harness_retro.core.period import as_moment

_REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected "
    "(eg. if it was a file edit, the new_string was NOT written to the file). "
)


class TranscriptWriter:
    """Each method appends records to the file, a few seconds after the last, and returns an id to refer to."""

    def __init__(self, path: Path, session: str, cwd: str, start: str) -> None:
        self.path, self.session, self.cwd = path, session, cwd
        # Further fields of every record, such as gitBranch.
        self.common: Json = {}
        self.jump_to(start)
        self._serial = itertools.count()
        path.parent.mkdir(parents=True, exist_ok=True)

    def jump_to(self, moment: str) -> None:
        self._clock = datetime.fromisoformat(moment).replace(tzinfo=UTC)

    def record(self, kind: str, **fields: Any) -> str:
        record = {
            "type": kind,
            "uuid": self._new_id(),
            "sessionId": self.session,
            "timestamp": as_moment(self._clock.isoformat()),
            "cwd": self.cwd,
            "version": "2.1.220",
            "isSidechain": self.path.name.startswith("agent-"),
            **self.common,
            **fields,
        }
        self._clock += timedelta(seconds=20)
        with self.path.open("ab") as stream:
            stream.write(json_bytes(record, indent=None))
        return str(record["uuid"])

    def prompt(self, content: str | list[Json], **fields: Any) -> str:
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def typed_skill(self, name: str, arguments: str = "") -> str:
        return self.prompt(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def interruption(self, text: str = "[Request interrupted by user]") -> str:
        return self.prompt([{"type": "text", "text": text}])

    def turn(self, block: Json, context: int = 20_000, output: int = 150, turn: str = "", **fields: Any) -> str:
        usage = {
            "input_tokens": 4,
            "cache_creation_input_tokens": context // 10,
            "cache_read_input_tokens": context - context // 10 - 4,
            "output_tokens": output,
        }
        turn = turn or f"msg_{self._new_id()[:13]}"
        message = {
            "id": turn,
            "role": "assistant",
            "model": "claude-sonnet-5",
            "content": [block],
            "usage": usage,
        }
        self.record("assistant", message=message, **fields)
        return turn

    def reply(self, text: str, **turn: Any) -> str:
        return self.turn({"type": "text", "text": text}, **turn)

    def call(self, tool: str, arguments: Json, result: str = "ok", is_error: bool = False, **fields: Any) -> str:
        call_id = f"toolu_{self._new_id()[:13]}"
        self.turn({"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        block = {"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": is_error}
        self.prompt([block], **fields)
        return call_id

    def blocked(self, tool: str, arguments: Json, hook: str, message: str) -> str:
        result = f'PreToolUse:{tool} hook error: ["$CLAUDE_PROJECT_DIR"/.claude/hooks/{hook}]: {message}'
        return self.call(tool, arguments, result, is_error=True)

    def denied(self, tool: str, arguments: Json, feedback: str = "") -> str:
        stop = "STOP what you are doing and wait for the user to tell you how to proceed."
        ending = f"To tell you how to proceed, the user said:\n{feedback}" if feedback else stop
        call_id = self.call(tool, arguments, _REJECTED + ending, is_error=True)
        if not feedback:
            self.interruption("[Request interrupted by user for tool use]")
        return call_id

    def refused_by_classifier(self, tool: str, arguments: Json, reason: str) -> str:
        prefix = "Permission for this action was denied by the Claude Code auto mode classifier. Reason: "
        return self.call(tool, arguments, f"{prefix}{reason}. If you have other tasks, go on with them.", True)

    def compaction(self) -> None:
        self.record("system", subtype="compact_boundary")
        self.prompt("A summary of the conversation so far.", isCompactSummary=True)

    def subagent(self, name: str) -> "TranscriptWriter":
        path = self.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl"
        return TranscriptWriter(path, self.session, self.cwd, self._clock.isoformat())

    def refused_by_rule(self, command: str) -> str:
        result = f"Permission to use Bash with command {command} has been denied."
        return self.call("Bash", {"command": command}, result, is_error=True)

    def waited_for_stop_hook(self, command: str, milliseconds: int) -> str:
        hooks = [{"command": command, "durationMs": milliseconds}]
        return self.record("system", subtype="stop_hook_summary", toolUseID=self._new_id(), hookInfos=hooks)

    def _new_id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.session}/{self.path.name}/{next(self._serial)}"))
