"""A permission rule or a hook keeps refusing one kind of call that no instruction forbids.

That is work which the agent had reason to try. Where the instructions forbid it too, the guard is doing its job,
and so is a permission rule that stops a destructive command or keeps the agent from a file of secrets.
A hook that gives its reason is the business of `repeated-block`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings import calls
from harness_retro.findings.finding import Code, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.causes import SHELLS
from harness_retro.transcripts.highlights import Mishap

_SECRETS = re.compile(r"(?<![\w.-])(?:\.env\b(?!\.example)|\.ssh/|\.aws/|secrets?[/.]|credentials\b)|\.(?:pem|key)\b")


def find(observed: Observed) -> Iterator[Proposal]:
    with_subcommands = observed.settings.get("findings.calls.with_subcommands", list[str])
    groups = defaultdict[tuple[str, str], list[Mishap]](list)
    for how, mishap, command in _refused(observed):
        name = calls.command_name(command, with_subcommands) if mishap.tool in SHELLS else mishap.tool
        groups[how, name].insert(0, mishap)
    for (how, name), mishaps in groups.items():
        subject = subject_of(f"{how} {name}")
        is_settled = len(mishaps) < 2 or observed.guidance.forbids(name) or _has_a_new_rule(mishaps[0], observed)
        if subject in observed.subjects_of("refused-work") or not is_settled:
            yield _proposal(subject, how, name, mishaps, observed)


def _has_a_new_rule(last: Mishap, observed: Observed) -> bool:
    """Whether the owner has since allowed the call, and no rule stands against that any more."""
    rules = calls.rules_for(last, observed.harness.permissions) if last.fate == "rule" else []
    return all(it.effect == "allow" for it in rules) and any((it.place.since or "") > last.at for it in rules)


def _refused(observed: Observed) -> Iterator[tuple[str, Mishap, str]]:
    """How each call was refused, and the part of its command that was."""
    false = {block.call_id for block in observed.labelled.false_blocks}
    unexplained = {it.tool_use_id for it in observed.setbacks.refusals if not it.message and it.call_id not in false}
    destructive = observed.settings.get("findings.calls.destructive", list[str])
    for mishap in observed.highlights.mishaps:
        if (mishap.fate == "rule" and not _is_rightly_refused(mishap, destructive)) or mishap.id in unexplained:
            yield mishap.fate, mishap, mishap.subject
    for mishap, cause in observed.failures:
        if cause.kind == "replaced":
            named = re.findall(r"[\w-]+", cause.line.partition(" blocked.")[0])[1:]
            program = next((word for word in named if re.search(rf"\b{word} ", mishap.subject)), "")
            yield (
                "replaced",
                mishap,
                mishap.subject[mishap.subject.find(f"{program} ") :] if program else mishap.subject,
            )


def _is_rightly_refused(mishap: Mishap, destructive: list[str]) -> bool:
    is_destructive = mishap.tool in SHELLS and calls.destructive_form(mishap.subject, destructive)
    return bool(is_destructive or _SECRETS.search(mishap.subject))


def _proposal(subject: str, how: str, name: str, mishaps: list[Mishap], observed: Observed) -> Proposal:
    harness, guidance = observed.harness, observed.guidance
    word = re.compile(rf"(?:\\b|(?<![\w.-])){re.escape(name.partition(' ')[0])}(?![\w.-])")
    covering = calls.rules_for(mishaps[0], harness.permissions)
    if how == "rule":
        against = sorted((it for it in covering if it.effect != "allow"), key=lambda it: it.effect != "deny")
        rules = [Line(it.place, it.rule) for it in against]
    else:
        rules = [Line(it.place, it.pattern) for it in harness.hookify_rules if it.enabled and word.search(it.pattern)]
    taught = calls.line_that_teaches(name, guidance)
    remedy = calls.best_remedy((it, name) for it in mishaps)
    values: Values = {
        "name": Code(name),
        "file": Code(guidance.main_file),
        "entry": Code(f"Bash({name} *)" if mishaps[0].tool in SHELLS else name),
        "remedy": Code(remedy),
        "then": Phrase("then") if remedy else Text(""),
    }
    cases = [calls.case_of(it, "" if how == "hook" else it.error, calls.part_with(name, it.subject)) for it in mishaps]
    variant = f"{'taught' if taught else ''} {'unlisted' if how == 'rule' and not covering else ''} "
    variant += f"{'hookify' if how == 'hook' and rules else ''} {how}"
    return Proposal(cases, subject, values, variant, lines=[*rules[:1], *([taught] if taught else [])])


RULE = Rule(
    find=find,
    each_case_costs="failed_calls",
    shaped_by=("findings.calls.with_subcommands", "findings.calls.destructive"),
    phrases={
        "title": "A permission rule keeps refusing {name}",
        "counts": "It was denied {count:time}, in {sessions:session}, and no instruction forbids it.",
        "example": "{when}, {call}",
        "note": "{then}",
        "then": "What worked next: {remedy}",
        "change": "If these calls are wanted, narrow the rule to what it is meant to stop. If not, say so in {file}.",
        "action": "Settle whether {name} is wanted",
        "title/unlisted": "{name} keeps being refused for want of a permission",
        "change/unlisted": "If these calls are wanted, add {entry} to `permissions.allow`. If not, say so in {file}.",
        "title/hook": "A hook keeps refusing {name}, and does not say why",
        "counts/hook": (
            "It was denied {count:time}, in {sessions:session}. The agent saw only that it was denied, and no "
            "instruction forbids it."
        ),
        "change/hook": (
            "Narrow the hook to the cases that it is meant to stop, and have it give its reason and the alternative in "
            "`permissionDecisionReason`."
        ),
        "change/hookify": (
            "Narrow that pattern to the cases that it is meant to stop. The rule's own message does not reach the "
            "agent, so name the alternative in {file}."
        ),
        "title/replaced": "A hook keeps blocking {name}",
        "counts/replaced": (
            "It happened {count:time}, in {sessions:session}. The hook prints its message in the command's place, so"
            " the call counts as a success."
        ),
        "change/replaced": "Let the hook pass the calls that are wanted, or name the alternative in {file}.",
        "change/taught": (
            "The instructions teach what the guard refuses. Either let these calls pass, or rewrite the instructions "
            "to use the alternative."
        ),
    },
)
