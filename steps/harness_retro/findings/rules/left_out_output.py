"""A command's file runs a shell line whose output is too large, so the agent gets only a preview of it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Proposal, Size, Values
from harness_retro.findings.grouping import subject_of_file
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.highlights import Loaded

_SHELL_LINE = re.compile(r"!`|^```!")
_LINES_SHOWN = 3


def find(observed: Observed) -> Iterator[Proposal]:
    by_command = defaultdict[str, defaultdict[str, list[Loaded]]](lambda: defaultdict(list))
    for it in reversed(observed.highlights.loads):
        if it.kind == "left-out" and it.names:
            by_command[it.names][it.id].append(it)
    for name, runs in by_command.items():
        document = observed.guidance.named(name)
        lines = list(observed.guidance.lines_matching(_SHELL_LINE, [document] if document else []))
        cases = [
            Case(cut[0].session, cut[0].at, values={"size": Size(sum(it.characters for it in cut))}, id=run)
            for run, cut in runs.items()
        ]
        values: Values = {"command": Code(f"/{name}")}
        cost = Cost(sessions=len({case.session for case in cases}))
        yield Proposal(cases, subject_of_file(name), values, cost=cost, lines=lines[:_LINES_SHOWN])


RULE = Rule(
    find=find,
    per="session",
    phrases={
        "title": "What {command} gathers is too large to reach the agent",
        "counts": "The client put a short preview in place of its output {count:time}, in {sessions:session}.",
        "example": "{when}: {size} were cut",
        "change": (
            "Make its shell lines print less: fewer levels, only the folders that matter, or counts in place of lists."
        ),
        "action": "Make the output of {command} small enough to be seen",
    },
)
