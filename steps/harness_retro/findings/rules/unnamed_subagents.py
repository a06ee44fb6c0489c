"""Subagents are launched with no `model` argument. A model in a subagent's own definition is not seen."""

from collections.abc import Iterator

from harness_retro.findings.finding import Proposal
from harness_retro.findings.rule import Observed, Rule, largest_first
from harness_retro.measures import catalogue
from harness_retro.transcripts.events import NONE


def find(observed: Observed) -> Iterator[Proposal]:
    launches, unnamed = observed.metrics[catalogue.subagents], observed.metrics[catalogue.subagents_by_model].get(NONE)
    cases = largest_first(observed.details.unnamed_subagents)
    yield Proposal(cases, values={"out_of": launches}, variant="all" if unnamed == launches else "")


RULE = Rule(
    find=find,
    watches=f"{catalogue.subagents_by_model.path}.{NONE}",
    phrases={
        "title": "Subagents start with no model",
        "counts": (
            "{count} of {out_of:launch}, in {sessions:session}, named no model. Unless its definition has one, such a "
            "subagent takes the session's."
        ),
        "counts/all": (
            "None of {count:launch}, in {sessions:session}, named a model. Unless its definition has one, such a "
            "subagent takes the session's."
        ),
        "example": "{when}: {count:launch}",
        "change": (
            "Say in `CLAUDE.md` that every launch passes `model`, and which one suits a search, a review and an "
            "implementation. If you want the session's model, or your definitions in `.claude/agents/` set one, "
            "nothing needs to change."
        ),
        "action": "Have every launch of a subagent name its model",
    },
)
