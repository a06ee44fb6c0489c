"""Finished tasks leave branches, worktrees and files behind. docs/leftovers.md says which."""

from collections.abc import Iterator

from harness_retro.findings.finding import Case, Code, Phrase, Proposal
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue


def find(observed: Observed) -> Iterator[Proposal]:
    yield Proposal(
        [Case(values={"kind": Phrase(f"leftover-kinds.{it.kind}"), "item": Code(it.item)}) for it in observed.leftovers]
    )


RULE = Rule(
    find=find,
    watches=catalogue.leftovers.path,
    phrases={
        "title": "Finished tasks leave things behind",
        "counts": "The repositories hold {count:leftover}.",
        "example": "{kind} {item}",
        "change": (
            "Clear them with the hints under Leftovers. Then end the skill that closes a task with `harness-retro "
            "leftovers`, and let the forge delete a branch when it is merged."
        ),
        "action": "Clear the leftovers, and add that to the closing of a task",
    },
)
