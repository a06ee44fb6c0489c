"""A hook fails with one error in several sessions. The client goes on without it, so its work is not done."""

from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings import hook_history
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Code, Proposal, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.hook_history import HookProgram
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.highlights import HookIncident

# An error's opening says what went wrong. Its end mostly names a file.
_OPENING = 40


def find(observed: Observed) -> Iterator[Proposal]:
    for program in observed.hook_programs:
        is_new = program.subject not in observed.subjects_of("failing-hook")
        if is_new and program.incidents and hook_history.is_gone(program, observed.harness, observed.recency):
            continue
        by_error = defaultdict[str, list[HookIncident]](list)
        for it in program.ended("failed"):
            by_error[subject_of(hook_history.error_of(it)[:_OPENING])].append(it)
        failures = max(by_error.values(), key=lambda group: len({it.session for it in group}), default=None)
        if failures and not (is_new and _is_mended(program, failures)):
            event, command = failures[0].event, failures[0].command
            values: Values = {
                "hook": Code(program.name_of(command)),
                "event": Code(event),
                "where": hook_history.whereabouts(observed.harness, event, command),
            }
            yield Proposal(
                list(map(hook_history.case_of, failures)),
                program.subject,
                values,
                "guard" if event == "PreToolUse" else "",
                cost=Cost(sessions=len({it.session for it in failures})),
                lines=hook_history.lines_of(observed.harness, [(event, command)]),
            )


def _is_mended(program: HookProgram, failures: list[HookIncident]) -> bool:
    """A hook runs in every session, so as many good sessions since as there were bad ones are enough to tell."""
    later = {session.id for session, _ in program.sums if (session.at or "") > failures[0].at}
    return len(later) >= max(2, len({it.session for it in failures}))


RULE = Rule(
    find=find,
    phrases={
        "title": "The {event} hook {hook} keeps failing",
        "counts": "It failed with one error {count:time}, in {sessions:session}, and the client went on without it.",
        "counts/guard": (
            "It failed with one error {count:time}, in {sessions:session}. Each call then went through unchecked."
        ),
        "example": "{when}, {event}",
        "note": "{where}",
        "change": "Mend what the error names. If you have not missed the hook's work, remove its entry.",
        "action": "Mend or remove the hook {hook}",
    },
)
