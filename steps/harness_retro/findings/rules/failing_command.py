"""One shell command fails in session after session, or many fail with one complaint.

An agent seldom types a command the same way twice, so `python: command not found` is one finding whatever followed
`python`. Failures with no complaint are grouped by their command.

Retired: `failing-call` has taken its place.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case, Code, Proposal, Values
from harness_retro.findings.grouping import QUOTE_LENGTH, Occurrence, grouped
from harness_retro.findings.rule import Observed, Rule
from harness_retro.shell.parser import main_command, without_setup
from harness_retro.transcripts.events import CommandFailure

# Whichever folder was not found, the cause is one: the shell stays where the last call left it.
_WRONG_FOLDER = "wrong-folder"
_COMMAND_SHOWN = 90
_FAILED_CD = re.compile(r"cd:.{0,200}no such file or directory", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\s/;&(]+")
_SHELL_PREFIX = re.compile(r"^(?:\S*sh: (?:line )?\d+: |\(eval\):(?:\d+: )?|\S*sh: )")


def find(observed: Observed) -> Iterator[Proposal]:
    searches = observed.settings.get("findings.calls.searches", list[str])
    failures = (it for it in observed.setbacks.failures if not _found_nothing(it, searches))
    for proposal in grouped(map(_occurrence, failures)):
        if proposal.subject == _WRONG_FOLDER:
            yield replace(proposal, variant=_WRONG_FOLDER)
        else:
            yield proposal if any(case.quote for case in proposal.cases) else replace(proposal, variant="unexplained")


def _found_nothing(failure: CommandFailure, searches: list[str]) -> bool:
    """`grep` and the like say so with exit code 1, which is no failure."""
    if failure.exit_code != 1 or failure.complaint:
        return False
    # Most commands are spared the parser: they name no such program, or only as a filter on a pipe.
    if set(_WORD_BREAK.split(failure.command.partition(" | ")[0])).isdisjoint(searches):
        return False
    command = main_command(failure.command)
    return command is not None and command.program in searches


def _occurrence(failure: CommandFailure) -> Occurrence:
    # Every timeout reads the same, whatever ran.
    is_telling = failure.complaint and "timed out" not in failure.complaint
    name = _SHELL_PREFIX.sub("", failure.complaint) if is_telling else without_setup(failure.command)
    values: Values = {"call": Code(failure.command, _COMMAND_SHOWN)}
    case = Case(
        failure.session, failure.at, values=values, quote=shorten(failure.complaint, QUOTE_LENGTH), id=failure.call_id
    )
    return Occurrence(_WRONG_FOLDER if _FAILED_CD.match(name) else name, name, case)


RULE = Rule(
    find=find,
    each_case_costs="failed_calls",
    is_retired=True,
    shaped_by=("findings.calls.searches",),
    phrases={
        "title": "Commands keep failing alike: {subject}",
        "counts": "It happened {count:time}, in {sessions:session}, so each session finds it out anew.",
        "example": "{when}, {call}",
        "change": (
            "Put the command that works, and the folder to run it from, into `CLAUDE.md` or a script. If a program is "
            "missing, install it or name its substitute there."
        ),
        "action": "Spare the agent {subject}: write down the command that works",
        "title/unexplained": "One command keeps failing: {subject}",
        "counts/unexplained": (
            "It failed {count:time}, in {sessions:session}. Its output is not kept, so the reasons may differ."
        ),
        "change/unexplained": (
            "If it lacks a setup step, a folder or a flag, put that into `CLAUDE.md` or a script. If it is a check "
            "that keeps catching one slip, state that rule there. A test that finds new faults needs no change."
        ),
        "action/unexplained": "Find out why {subject} fails so often",
        "title/wrong-folder": "The agent loses track of its folder",
        "change/wrong-folder": (
            "The shell stays where the last call left it. Set `CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1` under "
            "`env` in `.claude/settings.json`, so that every call starts at the project's root, or ask for absolute "
            "paths in `CLAUDE.md`."
        ),
        "action/wrong-folder": "Make every shell call start at the project's root",
    },
)
