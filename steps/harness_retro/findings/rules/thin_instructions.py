"""The project's instructions are next to empty, and session after session sends subagents to find its way around."""

from collections.abc import Iterator

from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Line, Proposal, Values
from harness_retro.findings.rule import Observed, Rule

_FEW_LINES = 5


def find(observed: Observed) -> Iterator[Proposal]:
    """With no file at all there is no finding, since it may be git-ignored."""
    documents = [it for it in observed.harness.documents if it.kind == "instructions" and it.scope != "user"]
    lines = [
        Line(it.place_of(number), text) for it in documents for number, text in enumerate(it.lines, 1) if text.strip()
    ]
    if 0 < len(lines) <= _FEW_LINES and not observed.harness.unread:
        launches = [it for it in reversed(observed.highlights.launches) if it.type == "Explore"]
        values: Values = {"file": Code(lines[0].place.file), "lines": len(lines)}
        cost = Cost(sessions=len({it.session for it in launches}))
        variant = "one" if len(lines) == 1 else ""
        yield Proposal(
            [Case(it.session, it.at, id=it.id) for it in launches], "", values, variant, cost=cost, lines=lines[:2]
        )


RULE = Rule(
    find=find,
    per="session",
    phrases={
        "title": "{file} has only {lines:line}, so sessions explore the project anew",
        "title/one": "{file} is a single line, so sessions explore the project anew",
        "counts": "The agent sent out an `Explore` subagent {count:time}, in {sessions:session}.",
        "example": "{when}",
        "change": (
            "Run `/init`, and keep from its draft what the agent cannot see at a glance: what each folder is for, the "
            "commands that build and test, and the order in which they run."
        ),
        "action": "Put a map of the project and its commands into {file}",
    },
)
