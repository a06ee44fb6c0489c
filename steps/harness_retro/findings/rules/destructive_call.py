"""The owner denied a call that destroys work, and no permission rule would have stopped it had they not been asked."""

import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings import calls
from harness_retro.findings.finding import Code, Proposal, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.rule import Observed, Rule
from harness_retro.shell import parser
from harness_retro.transcripts.causes import SHELLS
from harness_retro.transcripts.highlights import Mishap


def find(observed: Observed) -> Iterator[Proposal]:
    beginnings = observed.settings.get("findings.calls.destructive", list[str])
    guarded = [it.rule for it in observed.harness.permissions if it.effect != "allow"]
    groups = defaultdict[str, list[Mishap]](list)
    for mishap in reversed(observed.highlights.mishaps):
        if mishap.fate == "owner" and mishap.tool in SHELLS and (name := _destructive(mishap.subject, beginnings)):
            groups[name].append(mishap)
    for name, mishaps in groups.items():
        if not any(rule.startswith(f"Bash({name}") for rule in guarded):
            cases = [calls.case_of(it, "", calls.part_with(name.rpartition(" ")[2], it.subject)) for it in mishaps]
            values: Values = {"name": Code(name), "entry": Code(f"Bash({name} *)")}
            yield Proposal(cases, subject_of(name), values)


def _destructive(line: str, beginnings: list[str]) -> str | None:
    """An option counts wherever it stands among the arguments."""
    beginnings = [it for it in beginnings if all(word in line for word in it.split())]
    if not beginnings:
        return None
    commands = [text.split() for text in parser.spellings_in(line, re.compile(""), as_typed=False)]
    for beginning in beginnings:
        words = beginning.split()
        fixed = [word for word in words if not word.startswith("-")]
        if any(command[: len(fixed)] == fixed and set(words) <= set(command) for command in commands):
            return beginning
    return None


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    is_standing=True,
    shaped_by=("findings.calls.destructive",),
    phrases={
        "title": "Only your denial stopped {name}",
        "counts": (
            "You denied it {count:time}, in {sessions:session}. No `ask` or `deny` rule that could be read covers it."
        ),
        "example": "{when}, {call}",
        "change": (
            "Add {entry} to `permissions.ask` in `.claude/settings.json`, so that you are asked in every permission "
            "mode. Add it to `permissions.deny` if the answer is always no."
        ),
        "action": "Guard {name} with a permission rule",
    },
)
