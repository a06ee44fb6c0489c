"""Joins the records of a hook's run into one, and adds runs up."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from harness_retro.transcripts.log import HookEnding, HookRun
from harness_retro.transcripts.notes import HookSum


def joined(records: Iterable[HookRun]) -> list[HookRun]:
    """A command that one trigger started twice has two records from each source, which are paired in their order."""
    runs: dict[tuple[str, str, str, int], HookRun] = {}
    met: Counter[tuple[str, str, str, int]] = Counter()
    for record in {it.id: it for it in records}.values():
        hook = (record.trigger, record.event, record.command)
        number = met[*hook, record.source] = met[*hook, record.source] + 1
        if (run := runs.setdefault((*hook, number), record)) is not record:
            # A summary can only guess at what a result states.
            telling = min(run, record, key=lambda it: (it.ending == HookEnding.UNKNOWN, it.source))
            milliseconds = record.milliseconds if run.milliseconds is None else run.milliseconds
            runs[*hook, number] = replace(run, ending=telling.ending, error=telling.error, milliseconds=milliseconds)
    return list(runs.values())


def sum_hooks(runs: Iterable[HookRun]) -> list[HookSum]:
    sums: dict[tuple[str, str], HookSum] = {}
    for run in runs:
        if (total := sums.get((run.event, run.command))) is None:
            total = sums[run.event, run.command] = HookSum(run.event, run.command, _name(run.command))
        total.count += 1
        total.failed += run.ending == HookEnding.FAILED
        total.timed_out += run.ending == HookEnding.TIMED_OUT
        total.milliseconds += run.milliseconds or 0
    return list(sums.values())


def _name(command: str) -> str:
    # Imported only now, because a rerun seldom parses a command.
    from harness_retro.shell.scripts import short_name

    return short_name(command)
