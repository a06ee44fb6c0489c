"""Joins the records of a hook's run into one, and adds runs up."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from harness_retro.transcripts.log import HookEnding, HookRun, HookSource
from harness_retro.transcripts.notes import HookSum


def joined(records: Iterable[HookRun]) -> list[HookRun]:
    """A command that one trigger started twice has two records from each source, which are paired in their order."""
    runs: dict[tuple[str, str, str, int], HookRun] = {}
    met: Counter[tuple[str, str, str, int]] = Counter()
    # By event and command: the trigger of the last run that no summary has listed yet.
    unlisted: dict[tuple[str, str], str] = {}
    for record in {it.id: it for it in records}.values():
        if record.source == HookSource.SUMMARY:
            pending = unlisted.pop((record.event, record.command), record.id)
            trigger = record.trigger or pending
        else:
            trigger = unlisted[record.event, record.command] = record.trigger
        hook = (trigger, record.event, record.command)
        number = met[*hook, record.source] = met[*hook, record.source] + 1
        if (run := runs.setdefault((*hook, number), record)) is not record:
            # A summary can only guess at what a result states.
            telling = min(run, record, key=lambda it: (it.ending == HookEnding.UNKNOWN, it.source))
            milliseconds = record.milliseconds if run.milliseconds is None else run.milliseconds
            runs[*hook, number] = replace(run, ending=telling.ending, error=telling.error, milliseconds=milliseconds)
    return _without_explained_errors(list(runs.values()))


def _without_explained_errors(runs: list[HookRun]) -> list[HookRun]:
    """Mostly a result has told whose a stray error is."""
    if not (strays := [run for run in runs if run.source == HookSource.STRAY_ERROR]):
        return runs
    told = [run for run in runs if run.source != HookSource.STRAY_ERROR and run.ending > HookEnding.SUCCESS]
    triggers, errors = {run.trigger for run in told if run.trigger}, {run.error for run in told}
    explained = {run.id for run in strays if (run.trigger in triggers if run.trigger else run.error in errors)}
    return [run for run in runs if run.id not in explained]


def sum_hooks(runs: Iterable[HookRun]) -> list[HookSum]:
    sums: dict[tuple[str, str], HookSum] = {}
    for run in runs:
        if (total := sums.get((run.event, run.command))) is None:
            total = sums[run.event, run.command] = HookSum(run.event, run.command, _name(run.command))
        total.count += run.source != HookSource.STRAY_ERROR
        total.failed += run.ending == HookEnding.FAILED
        total.timed_out += run.ending == HookEnding.TIMED_OUT
        total.milliseconds += run.milliseconds or 0
    return list(sums.values())


def _name(command: str) -> str:
    # Imported only now, because a rerun seldom parses a command.
    from harness_retro.shell.scripts import short_name

    return short_name(command)
