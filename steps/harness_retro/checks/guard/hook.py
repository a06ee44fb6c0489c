"""Reads the client's payload and answers it. A fault of the guard's own never stops a call."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from harness_retro.checks.acts import Call
from harness_retro.checks.check import Check
from harness_retro.checks.conduct import Effect, advance, effects_of
from harness_retro.checks.guard import disk
from harness_retro.checks.guard.journal import Journal
from harness_retro.checks.refusal import refusal_for

_PASS, _BLOCK = 0, 2


def run_hook(arguments: Sequence[str]) -> int:
    try:
        if sys.stdin.isatty():
            raise ValueError("it reads a PreToolUse payload on standard input; see `harness-retro guard --help`")
        payload = json.loads(sys.stdin.buffer.read())
        if message := _refusal(payload, _named_harness(arguments)):
            sys.stderr.buffer.write(f"{message}\n".encode(errors="replace"))
            sys.stderr.flush()
            return _BLOCK
    except Exception as error:
        # The client shows this to the owner and not to the agent. In silence, a dead guard would look healthy.
        reason = f"the payload lacks {error}" if isinstance(error, KeyError) else str(error)[:500]
        print(json.dumps({"systemMessage": f"harness-retro guard let this call pass unchecked: {reason}"}), flush=True)
    return _PASS


def _named_harness(arguments: Sequence[str]) -> str | None:
    words = [part for word in arguments for part in word.split("=", word.startswith("--"))]
    if words and (len(words) != 2 or words[0] != "--harness"):
        raise ValueError("its only option is --harness DIR")
    return os.path.expanduser(words[1]) if words else None


def _refusal(payload: dict[str, Any], named_harness: str | None) -> str:
    """Empty if the call may run."""
    if payload.get("hook_event_name", "PreToolUse") != "PreToolUse":
        raise ValueError("it must be registered under PreToolUse")
    call = Call(payload["tool_name"], dict(payload["tool_input"]), payload.get("cwd") or os.getcwd())
    project = os.environ.get("CLAUDE_PROJECT_DIR") or call.cwd
    harness = named_harness or disk.harness_above(project) or disk.harness_above(call.cwd)
    if harness is None:
        return ""
    checks, surroundings = [it for it in disk.checks_of(harness) if it.kind != "after"], disk.surroundings(project)
    effects = {check.name: effects_of(check, call, surroundings) for check in checks}
    journal = Journal(harness, str(payload.get("session_id") or ""))

    def is_broken(check: Check, own: list[Effect]) -> bool:
        if advance(check, "due", own)[0] != "broken":
            return False
        if check.kind == "never":
            return True
        from harness_retro.checks.guard.history import is_surely_due

        return is_surely_due(check, payload, journal, surroundings)

    broken = [check for check in checks if is_broken(check, effects[check.name])]
    if any(check.kind == "before" for check in checks):
        met = [name for name, own in effects.items() if "needed" in own and not broken]
        journal.add(str(payload.get("tool_use_id") or ""), met)
    return refusal_for(broken)
