"""The owner makes the same correction again and again.

One finding for each kind that the correction labels give, such as `skips-the-tests`.
"""

from collections.abc import Iterator

from harness_retro.findings.finding import Case, Proposal, Text
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.measures.correction_labels import in_words


def find(observed: Observed) -> Iterator[Proposal]:
    for kind, corrections in observed.labelled.corrections.by_kind.items():
        yield Proposal(list(map(Case.of, corrections)), kind, {"subject": Text(in_words(kind))})


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    watches=catalogue.corrections_by_kind.path + ".{subject}",
    is_from_labels=True,
    phrases={
        "title": "A correction repeats: {subject}",
        "counts": "You made this correction {count:time}, in {sessions:session}.",
        "change": (
            "Write what you keep saying as one line of `CLAUDE.md`, or as a step of the skill that was running. If it "
            "is there already, a hook must enforce it."
        ),
        "action": "Prevent “{subject}” with an instruction, a skill or a hook",
    },
)
