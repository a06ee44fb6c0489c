"""The classifier of the client's auto mode keeps denying one kind of call, such as `git push`."""

from collections.abc import Iterator

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Call, Case, Proposal
from harness_retro.findings.grouping import QUOTE_LENGTH, Occurrence, grouped, kind_of_call
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue


def find(observed: Observed) -> Iterator[Proposal]:
    with_subcommands, occurrences = observed.settings.get("findings.calls.with_subcommands", list[str]), []
    for denial in observed.setbacks.classifier_denials:
        kind, reason = kind_of_call(denial.action, with_subcommands), shorten(denial.reason or "", QUOTE_LENGTH)
        case = Case(denial.session, denial.at, values={"call": Call(denial.action)}, quote=reason, id=denial.call_id)
        occurrences.append(Occurrence(kind, kind, case))
    return grouped(occurrences)


RULE = Rule(
    find=find,
    each_case_costs="failed_calls",
    version=2,
    shaped_by=(catalogue.classifier_denials, "findings.calls.with_subcommands"),
    phrases={
        "title": "The classifier keeps denying {subject}",
        "counts": "Auto mode denied such a call {count:time}, in {sessions:session}.",
        "example": "{when}, {call}",
        "change": (
            "If these calls are wanted, add a narrow rule for them to `permissions.allow` in `.claude/settings.json`. "
            "If not, say in `CLAUDE.md` that they are yours to make."
        ),
        "action": "Allow {subject} in the settings, or tell the agent not to try it",
    },
)
