"""The agent keeps meeting one refusal of a hook, so it learns the hook's rule only by breaking it.

One finding for each hook, about its commonest first line, whatever paths that names. Refusals without the block marker
count; false blocks do not, since they are the hook's fault.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Call, Case, Proposal, Values
from harness_retro.findings.grouping import QUOTE_LENGTH, Occurrence, grouped
from harness_retro.findings.rule import Observed, Rule
from harness_retro.hooks.export import action_of
from harness_retro.measures import catalogue
from harness_retro.transcripts.events import NONE, HookRefusal

_PATH = re.compile(r"\S*[/\\]\S*")


def find(observed: Observed) -> Iterator[Proposal]:
    for subject, occurrences in _by_hook(observed).items():
        yield replace(max(grouped(occurrences), key=lambda proposal: len(proposal.cases)), subject=subject)


def _all_refusals(observed: Observed, _subjects: list[str]) -> dict[str, list[Case]]:
    """With any message, or rewording the message would pass for a cure."""
    return {hook: [it.case for it in occurrences] for hook, occurrences in _by_hook(observed).items()}


def _by_hook(observed: Observed) -> dict[str, list[Occurrence]]:
    """By the hook's name in a form that can stand in a `Watch:` line."""
    false, hooks = {block.call_id for block in observed.labelled.false_blocks}, dict[str, list[Occurrence]]()
    for refusal in observed.setbacks.refusals:
        if refusal.call_id not in false:
            hooks.setdefault(re.sub(r"[^\w.-]+", "_", refusal.hook or NONE), []).append(_occurrence(refusal))
    return hooks


def _occurrence(refusal: HookRefusal) -> Occurrence:
    opening = refusal.message.strip().replace("\\n", "\n").partition("\n")[0][:QUOTE_LENGTH]
    values: Values = {"call": Call(action_of(refusal.tool, refusal.input))}
    return Occurrence(
        # The first word keeps a message with no words of its own from being left out.
        identity=f"said {_PATH.sub('', opening)}",
        name=f"{refusal.hook}: {opening}" if refusal.hook else opening,
        case=Case(refusal.session, refusal.at, values=values, quote=shorten(refusal.message, QUOTE_LENGTH)),
    )


RULE = Rule(
    find=find,
    each_case_costs="failed_calls",
    all_cases=_all_refusals,
    shaped_by=(catalogue.hook_blocks,),
    phrases={
        "title": "The agent keeps hitting one block: {subject}",
        "counts": "A hook refused it with this message {count:time}, in {sessions:session}.",
        "example": "{when}, {call}",
        "change": (
            "The agent learns this rule only by breaking it. State it in `CLAUDE.md`, and make the hook's message say "
            "what to do instead."
        ),
        "action": "Tell the agent the rule behind {subject} before it meets the block",
    },
)
