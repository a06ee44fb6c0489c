"""Step: counts how often each check of the settings was kept."""

from harness_retro.checks.counting import count_checks
from harness_retro.checks.counts import DatedCheck
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.repos.layout import Layout


def run(step: Step) -> str:
    checks, layout = read_record(step.paths["checks"], list[DatedCheck]), read_record(step.paths["layout"], Layout)
    counts = count_checks(step, checks, layout, "checks_memo")
    write_record(step.paths["check_counts"], counts)
    chances, broken = (sum(it.figures[name] for it in counts) for name in ("chances", "broken"))
    return f"{counted(chances, 'chance')}, {broken:,} broken" if counts else "no checks"
