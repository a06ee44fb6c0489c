"""The owner keeps sending the agent back to its memory, its context or a document: "reread CLAUDE.md"."""

from collections.abc import Iterator

from harness_retro.findings.finding import Proposal
from harness_retro.findings.rule import Observed, Rule, largest_first
from harness_retro.measures import catalogue


def find(observed: Observed) -> Iterator[Proposal]:
    yield Proposal(largest_first(observed.details.rereads))


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    watches=catalogue.reread_prompts.path,
    phrases={
        "title": "The agent has to be told what to reread",
        "counts": "You sent it back to its memory, its context or a document {count:time}, in {sessions:session}.",
        "example": "{when}",
        "change": (
            "Import what you keep pointing to into `CLAUDE.md` with `@path`, or have a `SessionStart` hook print it, "
            "which also runs after a compaction."
        ),
        "action": "Load what you keep asking it to reread when a session starts",
    },
)
