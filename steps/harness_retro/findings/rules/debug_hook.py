"""A hook does nothing but write its input to a temporary file: somebody looked at a payload, and left the hook in."""

import re
from collections.abc import Iterator

from harness_retro.findings import hook_history
from harness_retro.findings.finding import Case, Code, Proposal, Values
from harness_retro.findings.rule import Observed, Rule

_DUMP = re.compile(
    r"""(?:\w*sh -c ['"])?(?:cat(?: -)?|jq(?: -\w+)* ['"]?\.['"]?|tee(?: -a)?)"""
    r""" *>{0,2} *['"]?(/(?:private/|var/)?tmp/[^\s;&|'"]+)"""
)


def find(observed: Observed) -> Iterator[Proposal]:
    for program in observed.hook_programs:
        dumping = {
            command: found[1] for command in {it.command for _, it in program.sums} if (found := _DUMP.match(command))
        }
        if sums := [(session, it) for session, it in reversed(program.sums) if it.command in dumping]:
            event, command = sums[0][1].event, sums[0][1].command
            values: Values = {
                "command": Code(command, 100),
                "event": Code(event),
                "file": Code(dumping[command]),
                "where": hook_history.whereabouts(observed.harness, event, command),
            }
            cases = [Case(session.id, session.at or "", it.count) for session, it in sums]
            yield Proposal(
                cases, program.subject, values, lines=hook_history.lines_of(observed.harness, [(event, command)])
            )


RULE = Rule(
    find=find,
    phrases={
        "title": "A hook for debugging was left in: {command}",
        "counts": (
            "It ran {count:time} on {event}, in {sessions:session}, and each time wrote what the client gave it to "
            "{file}, where other users of the machine may read it."
        ),
        "example": "{when}: {count:run}",
        "note": "{where}",
        "change": "Remove the hook's entry, and delete {file}.",
        "action": "Remove the hook that writes {file}",
    },
)
