"""What a hook's exit code and output mean to the client, and what all the hooks of a call come to."""

import json
from typing import Any

from msgspec import Struct

from harness_retro.core.process import OUTPUT_LIMIT, Ended

ALLOW, BLOCK, ERROR, UNREPLAYABLE = "allow", "block", "error", "unreplayable"
# The strongest first.
_PRECEDENCE = ("deny", "defer", "ask", "allow")
_OLDER_DECISIONS = {"block": "deny", "approve": "allow"}


class Answer(Struct, frozen=True):
    hook: str
    # One of the client's four decisions, ERROR or UNREPLAYABLE.
    decision: str
    message: str = ""
    lacks_a_file: bool = False


def answer_of(hook: str, ended: Ended, breakage: str | None) -> Answer:
    """Where some of a hook's code did not run, neither its pass nor its block says anything of the call."""
    if breakage:
        return Answer(hook, ERROR, breakage)
    output, said = _json_of(ended.stdout), ended.stderr.strip()
    decision, reason = _decision_in(output or {})
    if ended.exit_code == 2:
        return Answer(hook, "deny", reason or said)
    if decision is not None and decision not in _PRECEDENCE:
        return Answer(hook, ERROR, f"the client knows no decision {json.dumps(decision)}")
    if decision not in (None, "allow"):
        return Answer(hook, decision, reason)
    if decision is None and ended.exit_code:
        how = f"exit code {ended.exit_code}" if ended.exit_code > 0 else f"signal {-ended.exit_code}"
        return Answer(hook, ERROR, f"it ended with {how}: {said.splitlines()[-1]}" if said else f"it ended with {how}")
    if ended.stdout_is_cut and ended.stdout.lstrip().startswith("{"):
        return Answer(hook, ERROR, f"its JSON is longer than the limit of {OUTPUT_LIMIT:,} bytes")
    is_garbled = output is None and ended.stdout.lstrip().startswith("{")
    return Answer(hook, "allow", "its output is not valid JSON, so it decides nothing" if is_garbled else reason)


def outcome(answers: list[Answer], is_a_scripts_case: bool) -> str:
    """A block stands whatever the other hooks do. A pass needs all of them to have run.

    A handler that cannot be replayed leaves the case open, unless it was a script that blocked the call and one ran.
    """
    decisions = {answer.decision for answer in answers}
    strongest = next((decision for decision in _PRECEDENCE if decision in decisions), None)
    if strongest in ("deny", "ask"):
        return BLOCK
    if ERROR in decisions:
        return ERROR
    return UNREPLAYABLE if UNREPLAYABLE in decisions and not (is_a_scripts_case and strongest) else ALLOW


def _json_of(stdout: str) -> dict[str, Any] | None:
    try:
        output = json.loads(stdout)
    except (ValueError, RecursionError):
        return None
    return output if isinstance(output, dict) else None


def _decision_in(output: dict[str, Any]) -> tuple[Any, str]:
    specific = output.get("hookSpecificOutput")
    if output.get("continue") is False:
        return "deny", str(output.get("stopReason") or "")
    if isinstance(specific, dict) and specific.get("permissionDecision") is not None:
        return specific["permissionDecision"], str(specific.get("permissionDecisionReason") or "")
    older = output.get("decision")
    # Wrapped, so that a word which is right only in the newer field is not taken for it.
    decision = _OLDER_DECISIONS.get(str(older), {"decision": older}) if older else None
    return decision, str(output.get("reason") or "")
