"""The owner denied a call that destroys work, and no permission rule would have stopped it had they not been asked."""

from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings import calls, patching
from harness_retro.findings.finding import Code, Proposal, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.causes import SHELLS
from harness_retro.transcripts.highlights import Mishap


def find(observed: Observed) -> Iterator[Proposal]:
    for name, mishaps in unguarded_denials(observed).items():
        cases = [calls.case_of(it, "", calls.part_with(name.rpartition(" ")[2], it.subject)) for it in mishaps]
        values: Values = {"name": Code(name), "entry": Code(f"Bash({name} *)")}
        edits = patching.guarding_a_command(name, is_always_refused=False)
        yield Proposal(cases, subject_of(name), values, edits=edits)


def unguarded_denials(observed: Observed) -> dict[str, list[Mishap]]:
    """By the destructive form, such as `rm -rf`. The latest first."""
    beginnings = observed.settings.get("findings.calls.destructive", list[str])
    permissions = [it for it in observed.harness.permissions if it.effect != "allow"]
    groups = defaultdict[str, list[Mishap]](list)
    for mishap in reversed(observed.highlights.mishaps):
        is_denied = mishap.fate == "owner" and mishap.tool in SHELLS
        if is_denied and (name := calls.destructive_form(mishap.subject, beginnings)):
            groups[name].append(mishap)
    return {
        name: mishaps
        for name, mishaps in groups.items()
        if not any(it.rule.startswith(f"Bash({name}") for it in permissions)
        and not all(calls.rules_for(it, permissions) for it in mishaps)
    }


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
