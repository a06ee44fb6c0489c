"""A Stop hook sends the agent back to do something, and the calls that it then makes keep failing.

A Stop hook that holds the agent to a check is doing its job, so a block alone is no case for a finding.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from harness_retro.findings import calls, hook_history
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Code, Proposal, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.highlights import HookIncident, Mishap

# A failure so soon after a block is taken for the agent's try at what the hook asked.
_SOON = timedelta(minutes=2)
_LEAST_SESSIONS = 2


def find(observed: Observed) -> Iterator[Proposal]:
    by_session = defaultdict[str, list[Mishap]](list)
    for mishap, _ in observed.failures:
        by_session[mishap.session].append(mishap)
    for program in observed.hook_programs:
        blocks = [it for it in program.ended("blocked") if it.event in ("Stop", "SubagentStop")]
        failed = {it.id: it for block in blocks for it in by_session[block.session] if _follows(it, block)}
        in_vain = {it.session for it in failed.values()}
        is_often = len(in_vain) >= _LEAST_SESSIONS and 4 * len(in_vain) >= len({it.session for it in blocks})
        if is_often or (blocks and program.subject in observed.subjects_of("blocking-hook")):
            event, command, last = blocks[0].event, blocks[0].command, next(iter(failed.values()), None)
            values: Values = {
                "hook": Code(program.name_of(command)),
                "in_vain": len(in_vain),
                "tool": Code(last.tool if last else ""),
                "error": Code(last.error if last else "", 100),
                "where": hook_history.whereabouts(observed.harness, event, command),
            }
            # These add nothing to the count. They keep the failed calls from making a finding of their own.
            explained = [replace(calls.case_of(it, ""), count=0) for it in failed.values()]
            yield Proposal(
                [*map(hook_history.case_of, sorted(blocks, key=lambda it: it.session not in in_vain)), *explained],
                program.subject,
                values,
                "" if last else "plain",
                cost=Cost(failed_calls=len(failed)),
                lines=hook_history.lines_of(observed.harness, [(event, command)]),
            )


def _follows(mishap: Mishap, block: HookIncident) -> bool:
    return timedelta() <= datetime.fromisoformat(mishap.at) - datetime.fromisoformat(block.at) <= _SOON


RULE = Rule(
    find=find,
    per="prompt",
    phrases={
        "title": "The Stop hook {hook} sends the agent back to work that fails",
        "counts": (
            "It kept the agent from stopping {count:time}, in {sessions:session}. In {in_vain} of them the calls that "
            "followed failed."
        ),
        "counts/plain": "It kept the agent from stopping {count:time}, in {sessions:session}.",
        "example": "{when}",
        "note": "The last was {tool}: {error}. {where}",
        "note/plain": "{where}",
        "change": "Have the hook check that what it asks for is available, and exit with 0 if it is not. Or remove it.",
        "action": "Keep {hook} from blocking when its request cannot be met",
    },
)
