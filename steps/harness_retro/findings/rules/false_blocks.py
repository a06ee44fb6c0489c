"""A hook blocks calls that it should allow.

One finding for each hook with a block labelled `allow`, such as a guard of `src/` that blocks `git log -- src/`.
"""

from collections.abc import Iterator

from harness_retro.findings.finding import Call, Case, Code, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.measures.labelled import Block
from harness_retro.measures.metrics_file import MetricsFile
from harness_retro.transcripts.events import NONE


def find(observed: Observed) -> Iterator[Proposal]:
    for hook, blocks in observed.labelled.blocks_by_hook.items():
        if false := sorted((block for block in blocks if block.is_false), key=lambda block: block.at):
            values: Values = {
                "subject": Phrase("unnamed") if hook == NONE else Text(hook),
                "out_of": len(blocks),
                "corpus": Code(observed.corpus_file),
                "cases": observed.labelled.corpus_cases,
            }
            yield Proposal(list(map(_case, false)), hook, values, variant="all" if len(false) == len(blocks) else "")


def _case(block: Block) -> Case:
    values: Values = {
        "call": Call(block.call),
        "why": Text(block.label.why),
        "id": Code(block.label.id),
        "today": Phrase(block.today) if block.today else Text(""),
    }
    return Case(block.session, block.at, values=values, id=block.call_id.partition("@")[0])


def _other_hooks_blocked(hook: str, *periods: MetricsFile) -> bool:
    """The share of false blocks is of all hooks together."""
    return any(other != hook for period in periods for other in period.parts(catalogue.blocks_by_hook.path) or ())


RULE = Rule(
    find=find,
    each_case_costs="failed_calls",
    watches=catalogue.false_share.path,
    is_from_labels=True,
    is_diluted=_other_hooks_blocked,
    shaped_by=(catalogue.hook_blocks,),
    phrases={
        "title": "False blocks by {subject}",
        "unnamed": "the unnamed hook",
        "counts": "It was wrong in {count} of its {out_of:block}, in {sessions:session}.",
        "counts/all": "It blocked {count:call}, in {sessions:session}, and was never right.",
        "example": "{when}, {call}: {why} (case {id}{today})",
        "fixed": ", fixed",
        "still_false": ", still false",
        "unacknowledged": ", unacknowledged",
        "note": "The regression corpus {corpus} now holds {cases:case}.",
        "change": (
            "Narrow the hook's condition until `harness-retro hooks test` passes these cases; the true blocks in the "
            "corpus keep you from going too far."
        ),
        "action": "Let {subject} pass the calls that it blocked wrongly",
    },
)
