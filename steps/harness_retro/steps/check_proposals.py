"""Step: draws further checks from the instructions, and counts them."""

from harness_retro.checks.counting import count_checks
from harness_retro.checks.counts import DatedCheck
from harness_retro.checks.exceptions import with_make_tasks, without_a_skills_calls
from harness_retro.checks.proposals import propose_checks
from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.harness.contents import Harness
from harness_retro.repos.layout import Layout


def run(step: Step) -> str:
    harness, layout = read_record(step.paths["contents"], Harness), read_record(step.paths["layout"], Layout)
    proposed = propose_checks(harness, read_record(step.paths["checks"], list[DatedCheck]))
    if proposed and (makefile := step.paths["makefile"]).is_file():
        recipes = makefile.read_text(encoding="utf-8", errors="replace")
        proposed = [with_make_tasks(it, recipes) for it in proposed]
    counts = count_checks(step, proposed, layout, "proposals_memo")
    narrowed = [check for it in counts if (check := without_a_skills_calls(it, harness)) is not it.check]
    recounted = {it.check.name: it for it in count_checks(step, narrowed, layout, "narrowed_memo")}
    counts = [recounted.get(it.check.name, it) for it in counts]
    write_record(step.paths["check_proposals"], counts)
    return f"{counted(sum(bool(it.chances) for it in counts), 'check')} proposed"
