"""Sessions fail, die or fall silent, as the watchdog saw it. One usage limit stalls each session that meets it."""

from collections.abc import Iterator

from harness_retro.findings.finding import Proposal
from harness_retro.findings.rule import Observed, Rule, largest_first
from harness_retro.measures import catalogue


def find(observed: Observed) -> Iterator[Proposal]:
    yield Proposal(largest_first(observed.details.stalls))


RULE = Rule(
    find=find,
    watches=catalogue.stalls.path,
    phrases={
        "title": "Sessions keep stalling",
        "counts": "The watchdog saw work stop {count:time}, in {sessions:session}.",
        "example": "{when}",
        "change": (
            "For usage limits, run fewer sessions at once or give subagents a cheaper model. For crashes and silence, "
            "find the last call in the session's transcript and give it a timeout."
        ),
        "action": "Remove the commonest cause of stalls",
    },
)
