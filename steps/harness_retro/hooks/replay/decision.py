"""What a hook's exit code and output mean to the client, and what the answers of several hooks add up to."""

import json
from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

from harness_retro.core.files import Json
from harness_retro.core.process import OUTPUT_LIMIT, Ended

ALLOW, BLOCK, ERROR, UNREPLAYABLE = "allow", "block", "error", "unreplayable"
# The strongest first.
_PRECEDENCE = ("deny", "defer", "ask", "allow")
STOPPING = ("deny", "ask")
_OLDER_DECISIONS = {"block": "deny", "approve": "allow"}


class Answer(Struct, frozen=True):
    # A hook or a permission rule.
    by: str
    # What the client makes of it: one of its four decisions, or UNREPLAYABLE.
    decision: str
    message: str = ""
    # What shows that the hook did not work as it was written.
    fault: str = ""
    # Its handler asks the client to block the call when it fails.
    fails_closed: bool = False
    # Its stderr tells of a file that is not there.
    lacks_a_file: bool = False
    has_timed_out: bool = False
    # What it puts in place of the call's input.
    new_input: Json | None = None


class _Specific(Struct, rename="camel"):
    hook_event_name: Literal["PreToolUse"]
    permission_decision: Literal["allow", "deny", "ask", "defer"] | UnsetType = UNSET
    permission_decision_reason: str = ""
    updated_input: dict[str, Any] | UnsetType = UNSET
    additional_context: str = ""


class _Output(Struct, rename="camel"):
    """The client's schema. It rejects all of an output that does not fit."""

    goes_on: bool = msgspec.field(default=True, name="continue")
    stop_reason: str = ""
    suppress_output: bool = False
    system_message: str = ""
    decision: Literal["approve", "block"] | UnsetType = UNSET
    reason: str = ""
    hook_specific_output: _Specific | UnsetType = UNSET


class _InvalidOutputError(Exception):
    pass


def failed(hook: str, fault: str, fails_closed: bool) -> Answer:
    """The client lets the call pass a hook that fails, unless the handler has `onFailure: "block"`."""
    return Answer(hook, "deny" if fails_closed else "allow", fault=fault, fails_closed=fails_closed)


def answer_of(hook: str, ended: Ended, fails_closed: bool) -> Answer:
    stderr = ended.stderr.strip()
    try:
        output = _output_of(ended)
    except _InvalidOutputError as error:
        return Answer(hook, "deny", stderr) if ended.exit_code == 2 else failed(hook, str(error), fails_closed)
    decision, reason = _decision_in(output or _Output())
    if ended.exit_code == 2:
        return Answer(hook, "deny", (decision == "deny" and reason) or stderr)
    if ended.exit_code and (fails_closed or decision is None):
        how = f"exit code {ended.exit_code}" if ended.exit_code > 0 else f"signal {-ended.exit_code}"
        return failed(hook, f"it ended with {how}" + (f": {stderr.splitlines()[-1]}" if stderr else ""), fails_closed)
    if output is None and ("permissionDecision" in ended.stdout or ended.stdout.lstrip().startswith("{")):
        return Answer(hook, "allow", "its output is not one JSON object alone, so it decides nothing")
    specific = output.hook_specific_output if output else UNSET
    new_input = None if specific is UNSET or specific.updated_input is UNSET else specific.updated_input
    return Answer(hook, decision or "allow", reason or (output.system_message if output else ""), new_input=new_input)


def strongest(answers: Iterable[Answer]) -> Answer | None:
    decided = (answer for answer in answers if answer.decision in _PRECEDENCE)
    return min(decided, key=lambda answer: _PRECEDENCE.index(answer.decision), default=None)


def outcome(answers: list[Answer], is_in_doubt: bool) -> str:
    """A block stands whatever the other hooks do, unless a broken hook gave it by accident. A pass needs all of them
    to have worked, and no doubt that the hook which blocked the recorded call was among them."""
    deciding = strongest(answer for answer in answers if answer.fails_closed or not answer.fault)
    if deciding and deciding.decision in STOPPING:
        return BLOCK
    if any(answer.fault and answer.decision != UNREPLAYABLE for answer in answers):
        return ERROR
    return UNREPLAYABLE if is_in_doubt else ALLOW


def _output_of(ended: Ended) -> _Output | None:
    """None for what the client takes as plain text."""
    text = ended.stdout.strip()
    if ended.stdout_is_cut and text.startswith("{"):
        raise _InvalidOutputError(f"its JSON is longer than the limit of {OUTPUT_LIMIT:,} bytes")
    if not (text.startswith("{") and text.endswith("}")):
        return None
    try:
        return msgspec.convert(json.loads(text), _Output)
    except msgspec.ValidationError as error:
        raise _InvalidOutputError(f"the client rejects its output: {str(error).replace('`', '')}") from None
    except (ValueError, RecursionError):
        if all(map(_sets_no_field, text.splitlines())):
            return None
        raise _InvalidOutputError("the client rejects its output, which is not valid JSON") from None


def _sets_no_field(line: str) -> bool:
    """Lines of JSON, such as a log's, are plain text as long as none of them is meant for the client."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return not isinstance(value, dict) or value.keys().isdisjoint(_Output.__struct_encode_fields__)


def _decision_in(output: _Output) -> tuple[str | None, str]:
    specific = output.hook_specific_output
    if not output.goes_on:
        return "deny", output.stop_reason
    if specific is not UNSET and specific.permission_decision is not UNSET:
        return specific.permission_decision, specific.permission_decision_reason
    return None if output.decision is UNSET else _OLDER_DECISIONS[output.decision], output.reason
