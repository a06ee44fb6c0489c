"""Step: stops a run that would replace the retro's numbers with those of fewer sessions."""

import itertools

import msgspec

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import one_line, shell_word
from harness_retro.measures import catalogue
from harness_retro.measures.metrics_file import MetricsFile, Provenance, Scope, read_if_whole
from harness_retro.retros.history import list_retros
from harness_retro.retros.shrinking import what_is_lost
from harness_retro.transcripts.roll import Roll
from harness_retro.transcripts.sources import Sources


def run(step: Step) -> str:
    kept, sources = read_if_whole(step.paths["kept_metrics"]), read_record(step.paths["sources"], Sources)
    now = MetricsFile(
        Scope(period=step.period),
        msgspec.convert(sources, Provenance, from_attributes=True),
        {catalogue.sessions.path: sources.sessions},
        roll=read_record(step.paths["roll"], Roll),
    )
    if kept and (lost := what_is_lost(kept, now)):
        raise BadInputError(_refusal(step, kept.scope, lost))
    write_record(step.paths["sessions_checked"], True)
    return "none is missing" if kept else "no earlier run to hold them against"


def _refusal(step: Step, kept: Scope, lost: str) -> str:
    path, period = step.paths["kept_metrics"], step.period
    taken = {retro.name for retro in list_retros(step.matches["all_drafts"], step.matches["all_metrics"])}
    free = next(name for number in itertools.count(2) if (name := f"{step.name}-{number}") not in taken)
    days = f"--since {period.since}" + (f" --until {period.until}" if period.until else "")
    theirs = kept.project if kept.project and not step.project.holds(kept.project) else None
    also = f"--also {one_line(shell_word(theirs))}" if theirs else "--also"
    return (
        f"{path} counts {lost} that this run cannot find, so the retro is left as it is.\n"
        f"  To count them too, name their folders with {also} and their transcripts with --claude-dir.\n"
        f"  For a retro of your own beside it, run with --name {free} {days}.\n"
        f"  To go on without them, delete that file and run with --name {step.name} {days}."
    )
