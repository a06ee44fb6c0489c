"""What a hook's exit code and output mean to the client, and what the answers of several hooks add up to."""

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
    """`breakage` is a line of stderr that shows that some of the hook's code did not run. It overrides any decision."""
    if breakage:
        return Answer(hook, ERROR, breakage)
    output, stderr = _json_of(ended.stdout), ended.stderr.strip()
    decision, reason = _decision_in(output)
    if ended.exit_code == 2:
        return Answer(hook, "deny", reason or stderr)
    if decision is not None and decision not in _PRECEDENCE:
        return Answer(hook, ERROR, f"the client knows no decision {json.dumps(decision)}")
    if decision not in (None, "allow"):
        return Answer(hook, decision, reason)
    if decision is None and ended.exit_code:
        how = f"exit code {ended.exit_code}" if ended.exit_code > 0 else f"signal {-ended.exit_code}"
        return Answer(
            hook, ERROR, f"it ended with {how}: {stderr.splitlines()[-1]}" if stderr else f"it ended with {how}"
        )
    if ended.stdout_is_cut and ended.stdout.lstrip().startswith("{"):
        return Answer(hook, ERROR, f"its JSON is longer than the limit of {OUTPUT_LIMIT:,} bytes")
    is_garbled = output is None and ended.stdout.lstrip().startswith("{")
    return Answer(hook, "allow", "its output is not valid JSON, so it decides nothing" if is_garbled else reason)


def outcome(answers: list[Answer], was_blocked_by_a_script: bool) -> str:
    """A block stands whatever the other hooks do. A pass needs all of them to have run.

    A handler that cannot be replayed leaves the case undecided, unless a script blocked the recorded call and some
    script has answered now.
    """
    decisions = {answer.decision for answer in answers}
    strongest = next((decision for decision in _PRECEDENCE if decision in decisions), None)
    if strongest in ("deny", "ask"):
        return BLOCK
    if ERROR in decisions:
        return ERROR
    return UNREPLAYABLE if UNREPLAYABLE in decisions and not (was_blocked_by_a_script and strongest) else ALLOW


def _json_of(stdout: str) -> object:
    try:
        return json.loads(stdout)
    except (ValueError, RecursionError):
        return None


def _decision_in(output: object) -> tuple[Any, str]:
    """The decision as the hook wrote it, valid or not, and its reason."""
    if not isinstance(output, dict):
        return None, ""
    specific = output.get("hookSpecificOutput")
    if output.get("continue") is False:
        return "deny", str(output.get("stopReason") or "")
    if isinstance(specific, dict) and specific.get("permissionDecision") is not None:
        return specific["permissionDecision"], str(specific.get("permissionDecisionReason") or "")
    older = output.get("decision")
    # An unknown word is wrapped, or `"decision": "deny"`, which the client does not know, would pass for valid.
    decision = _OLDER_DECISIONS.get(str(older), {"decision": older}) if older else None
    return decision, str(output.get("reason") or "")
