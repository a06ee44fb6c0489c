"""Subagents are launched with no `model` argument, though the instructions ask for one.

A subagent whose type sets its model is no case. Where the instructions could be read and say nothing of models, the
owner is taken to want the session's.
"""

import re
from collections.abc import Iterator

from harness_retro.findings.finding import Case, Code, Proposal, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.transcripts.events import NONE
from harness_retro.transcripts.highlights import Launched

_ASKS_FOR_A_MODEL = re.compile(
    r"^(?=.*(?:sub-?agent|субагент|\b(?:Agent|Task)\W{1,2}(?:tool|call)))"
    r"(?=.*(?:`model\b|\bmodel[:=]|(?:pass|set|specif|nam)\w* (?:an? |the |its )?model|модел))",
    re.IGNORECASE,
)
_GENERAL = ("", "general-purpose")


def find(observed: Observed) -> Iterator[Proposal]:
    guidance = observed.guidance
    line = next(guidance.lines_matching(_ASKS_FOR_A_MODEL, guidance.at_start), None)
    if line or not guidance.at_start or "unnamed-subagents" in observed.numbered_keys:
        since = (line.place.since if line else None) or ""
        inheriting = {*_GENERAL, *(it.name for it in guidance.documents if it.kind == "agent" and not it.model)}
        launches = [it for it in reversed(observed.highlights.launches) if it.type in inheriting and it.at > since]
        values: Values = {"out_of": observed.metrics[catalogue.subagents], "file": Code(guidance.main_file)}
        yield Proposal(list(map(_case, launches)), "", values, "asked" if line else "", lines=[line] if line else [])


def _case(launch: Launched) -> Case:
    return Case(launch.session, launch.at, values={"type": Code(launch.type or _GENERAL[1])}, id=launch.id)


RULE = Rule(
    find=find,
    watches=f"{catalogue.subagents_by_model.path}.{NONE}",
    phrases={
        "title": "Subagents start with no model",
        "counts": (
            "{count} of {out_of:launch}, in {sessions:session}, named no model and were of a type that sets none, so "
            "they took the session's."
        ),
        "example": "{when}, {type}",
        "change": (
            "Say in {file} that every launch passes `model`, and which one suits a search, a review and an "
            "implementation. If you want the session's model, nothing needs to change."
        ),
        "change/asked": (
            "The line alone has not held. Define an agent in `.claude/agents/` for each kind of work, with its "
            "`model`, or set `CLAUDE_CODE_SUBAGENT_MODEL` under `env` in the settings."
        ),
        "action": "Have every launch of a subagent name its model",
    },
)
