"""What the guard tells the agent, and how that is recognised in a transcript."""

import re
from collections.abc import Sequence

from harness_retro.checks.check import Check, Pattern

# With the specification's block marker, so that a wrong refusal is labelled like any other hook's.
_OPENING = "BLOCKED by the check"
_NAMED = re.compile(rf"{_OPENING} ([\w-]+)")


def refusal_for(checks: Sequence[Check]) -> str:
    return "\n".join(map(_line, checks))


def checks_named_in(message: str) -> list[str]:
    return _NAMED.findall(message)


def _line(check: Check) -> str:
    says = " ".join(check.says.split())
    sentences = [says + "." * says[-1].isalnum()] if says else []
    if check.kind == "before":
        edits = f" since the last edit of {_either(check.edits)}" if check.edits else " in this session"
        sentences.append(f"{_either(check.needs)} has not run{edits}. Run it, then make this call again.")
    elif not says:
        sentences.append(f"This project does not allow {_either(check.calls)}{_circumstances(check)}.")
        sentences += [f"Use {_either(check.instead)}."] if check.instead else []
    sentences.append("If that does not fit here, ask the user; do not work around the check.")
    return f"{_OPENING} {check.name}{f' ({check.source})' if check.source else ''}: {' '.join(sentences)}"


def _circumstances(check: Check) -> str:
    parts = {
        "with": check.with_text and f"/{check.with_text}/",
        "without": check.without_text and f"/{check.without_text}/",
        "on the branch": " or ".join(check.branches),
        "outside": " or ".join(check.outside),
    }
    return "".join(f" {name} {value}" for name, value in parts.items() if value)


def _either(patterns: Sequence[Pattern]) -> str:
    """`Bash(cargo fmt *)` is shown as the command that the agent would type."""
    shown = (re.sub(r"^Bash\((.*?)(?:[ :]\*)?\)$", r"\1", it.written) for it in patterns)
    return " or ".join(f"`{it}`" for it in shown)
