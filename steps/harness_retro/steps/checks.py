"""Step: dates the checks of the settings by their sources. It always runs, since a commit may have changed a date."""

from pathlib import Path

from harness_retro.checks.counts import DatedCheck, Written
from harness_retro.core.console import warn
from harness_retro.core.files import write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted


def run(step: Step) -> str:
    dated: list[DatedCheck] = []
    if written := step.settings.get("checks", dict[str, Written]):
        # Imported only now, because this step is part of every run.
        from harness_retro.checks.sources import dated_check

        dated = [dated_check(name, it, [step.harness, Path(step.project.path)]) for name, it in written.items()]
    for check in dated:
        if check.has_lost_source:
            source = check.written["source"]
            warn(f"the check {check.name} names the source {source}, which is no line; it counts for the whole period.")
    write_record(step.paths["checks"], dated)
    return counted(len(dated), "check")
