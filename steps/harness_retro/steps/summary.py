"""Step: writes the metrics file that is kept in git, with the verdicts that its numbers give."""

import shutil

from msgspec.structs import replace

from harness_retro.checks.counts import read_counts
from harness_retro.core.console import warn
from harness_retro.core.files import read_record, write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.findings.finding import Raised
from harness_retro.findings.numbering import Numbering
from harness_retro.findings.rule import Rules
from harness_retro.findings.verdicts import judge, judge_checks
from harness_retro.measures.changes import VerdictSettings
from harness_retro.measures.check_figures import check_at
from harness_retro.measures.details import Details
from harness_retro.measures.labelled import Labelled, Reviewed
from harness_retro.measures.measuring import measure_review, with_checks
from harness_retro.measures.metrics_file import read_if_whole, read_metrics
from harness_retro.repos.search import Leftovers
from harness_retro.retros.earlier import EarlierRetros


def run(step: Step) -> str:
    raised, rules = read_record(step.paths["findings"], Raised), Rules(step.settings)
    leftovers = read_record(step.paths["leftovers"], Leftovers)
    review = Reviewed(read_record(step.paths["labelled"], Labelled), leftovers.totals, raised.repeats)
    exposure = read_record(step.paths["details"], Details).exposure
    metrics = measure_review(read_metrics(step.paths["metrics"]), review, exposure, rules.per_of, raised.counting)

    earlier = read_record(step.paths["earlier"], EarlierRetros)
    counts, least = read_counts(step), step.settings.get("verdicts", VerdictSettings)
    watched = {check_at(it.watch) for it in raised.findings} | {check_at(it.watch or "") for it in earlier.findings}
    metrics = with_checks(metrics, [it for it in counts if it.check.is_proposed and it.check.name in watched], exposure)
    verdicts = judge(metrics, earlier, rules, least)
    of_checks = judge_checks(metrics, [it.check.name for it in counts if not it.check.is_proposed], earlier, least)
    numbers = read_record(step.paths["numbering"], Numbering).given
    _copy_if_damaged(step)
    kept = replace(metrics, findings=numbers, verdicts=verdicts, check_verdicts=of_checks)
    write_json(step.paths["kept_metrics"], kept.as_json())
    return counted(len(verdicts + of_checks), "verdict")


def _copy_if_damaged(step: Step) -> None:
    if (path := step.paths["kept_metrics"]).exists() and read_if_whole(path) is None:
        copy = shutil.copyfile(path, step.paths["damaged_metrics"])
        warn(f"{path} was damaged and is written anew; the old content is in {copy}.")
