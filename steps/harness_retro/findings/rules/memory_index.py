"""MEMORY.md is longer than the client loads, so the agent never sees its end."""

from collections.abc import Iterator

from msgspec import Struct

from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Proposal, Size, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue


class Limits(Struct, frozen=True):
    lines: int
    bytes: int


def find(observed: Observed) -> Iterator[Proposal]:
    most = observed.settings.get("findings.memory_index", Limits)
    size, lines = observed.metrics[catalogue.memory_index_bytes], observed.metrics[catalogue.memory_index_lines]
    if size > most.bytes or lines > most.lines:
        values: Values = {"bytes": Size(size), "lines": lines, "most_bytes": Size(most.bytes), "most_lines": most.lines}
        cost = Cost(sessions=len(observed.details.starts))
        yield Proposal(
            [Case()], values=values, cost=cost, watch="" if size > most.bytes else catalogue.memory_index_lines.path
        )


RULE = Rule(
    find=find,
    watches=catalogue.memory_index_bytes.path,
    phrases={
        "title": "MEMORY.md is longer than the client loads",
        "counts": (
            "It has {lines:line} and {bytes}. Only the first {most_lines:line} or {most_bytes} reach a session, so "
            "the agent never sees the rest."
        ),
        "change": (
            "Keep one line for each topic in `MEMORY.md`, move the detail into files beside it, and delete what is "
            "out of date."
        ),
        "action": "Cut MEMORY.md to under {most_lines:line} and {most_bytes}",
    },
)
