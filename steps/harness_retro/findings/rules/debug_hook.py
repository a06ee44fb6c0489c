"""A hook does nothing but write its input to a temporary file: somebody looked at a payload, and left the hook in."""

import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.core.paths import file_name
from harness_retro.findings import hook_history, patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Proposal, Values
from harness_retro.findings.grouping import subject_of_file
from harness_retro.findings.rule import Observed, Rule
from harness_retro.patches.edits import RemoveHook
from harness_retro.transcripts.events import SessionDigest
from harness_retro.transcripts.notes import HookSum

_DUMP = re.compile(
    r"""(?:\w*sh -c ['"])?(?:cat(?: -)?|jq(?: -\w+)* ['"]?\.['"]?|tee(?: -a)?)"""
    r""" *>{0,2} *['"]?(/(?:private/|var/)?tmp/[^\s;&|'"]+)"""
)
_COMMAND_SHOWN = 100


def find(observed: Observed) -> Iterator[Proposal]:
    by_command = defaultdict[str, list[tuple[SessionDigest, HookSum]]](list)
    for session in reversed(observed.sessions):
        for it in session.hooks:
            by_command[it.command].append((session, it))
    for command, sums in by_command.items():
        if found := _DUMP.match(command):
            event = sums[0][1].event
            hook = hook_history.registered(observed.harness, event, command)
            does_nothing_else = not command[found.end() :].strip("'\" ")
            values: Values = {
                "command": Code(command, _COMMAND_SHOWN),
                "event": Code(event),
                "file": Code(found[1]),
                "where": hook_history.whereabouts(observed.harness, event, command),
            }
            yield Proposal(
                [Case(session.id, session.at or "", it.count) for session, it in sums],
                subject_of_file(file_name(found[1])),
                values,
                cost=Cost(sessions=len({session.id for session, _ in sums})),
                lines=hook_history.lines_of(observed.harness, [(event, command)]),
                edits=patching.editing_a_hook(hook, RemoveHook) if does_nothing_else else [],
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
