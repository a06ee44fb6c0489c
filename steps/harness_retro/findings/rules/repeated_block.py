"""The agent keeps meeting one refusal of a hook, so it learns the hook's rule only by breaking it.

One finding for each hook, about its commonest first line, whatever paths that names. Refusals without the block marker
count; false blocks do not, since they are the hook's fault. Where the instructions state the rule already, the hook is
doing its job. One that gives no reason is the business of `refused-work`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.core.text import shorten
from harness_retro.findings.calls import command_name, line_that_teaches
from harness_retro.findings.finding import Call, Case, Code, Line, Proposal, Values
from harness_retro.findings.grouping import QUOTE_LENGTH, Occurrence, grouped
from harness_retro.findings.rule import Observed, Rule
from harness_retro.harness.contents import Harness
from harness_retro.hooks.export import action_of
from harness_retro.measures import catalogue
from harness_retro.transcripts.events import NONE, HookRefusal

_PATH = re.compile(r"\S*[/\\]\S*")
_LOOKED_AT, _FIRST_WORDS = 20, 25


def find(observed: Observed) -> Iterator[Proposal]:
    numbered, refusals = (
        observed.subjects_of("repeated-block"),
        {it.tool_use_id: it for it in observed.setbacks.refusals},
    )
    for subject, occurrences in _by_hook(observed).items():
        if told := [it for it in occurrences if it.case.quote or subject in numbered]:
            proposal = max(grouped(told), key=lambda proposal: len(proposal.cases))
            refused = [refusals[case.id] for case in proposal.cases]
            command = _commonest_command(refused, observed)
            is_forbidden = bool(command and observed.guidance.forbids(command))
            if subject in numbered or not is_forbidden:
                values: Values = {**proposal.values, "file": Code(observed.guidance.main_file)}
                # A program's name alone says too little: the hook may be about only one of its uses.
                taught = line_that_teaches(command, observed.guidance) if " " in command and not is_forbidden else None
                lines = [*_lines(refused[0], observed.harness), *filter(None, [taught])]
                yield replace(proposal, subject=subject, values=values, lines=lines)


def _commonest_command(refusals: list[HookRefusal], observed: Observed) -> str:
    """Empty if there are no instructions to look it up in."""
    with_subcommands = observed.settings.get("findings.calls.with_subcommands", list[str])
    lines = [it for refusal in refusals[-_LOOKED_AT:] if isinstance(it := refusal.input.get("command"), str)]
    names = Counter(command_name(line, with_subcommands) for line in lines if observed.guidance.at_start)
    return next((name for name, _ in names.most_common(1)), "")


def _lines(refusal: HookRefusal, harness: Harness) -> list[Line]:
    """The line of the hook's script that has the message's first words, else the hook's entry."""
    words = refusal.message[:_FIRST_WORDS]
    for script in harness.hook_scripts:
        for number, text in enumerate(script.lines, 1):
            if words and words in text:
                return [Line(script.place_of(number), text.strip())]
    return [Line(it.place, it.command) for it in harness.hooks if refusal.hook and refusal.hook in it.command][:1]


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
        case=Case(
            refusal.session,
            refusal.at,
            values=values,
            quote=shorten(refusal.message, QUOTE_LENGTH),
            id=refusal.tool_use_id,
        ),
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
            "The agent learns this rule only by breaking it. State it in {file}, and make the hook's message say "
            "what to do instead."
        ),
        "action": "Tell the agent the rule behind {subject} before it meets the block",
    },
)
