"""Step: sets this retro's numbers beside the earlier ones, for the draft and the report to show."""

from harness_retro.core.files import read_record, write_record
from harness_retro.core.step import Step
from harness_retro.findings.rule import Rules
from harness_retro.measures.changes import VerdictSettings
from harness_retro.measures.comparison import TableSettings, compare
from harness_retro.measures.metrics_file import read_metrics
from harness_retro.retros.earlier import EarlierRetros


def run(step: Step) -> str:
    earlier, settings = read_record(step.paths["earlier"], EarlierRetros), step.settings
    comparison = compare(
        earlier.metrics | {step.name: read_metrics(step.paths["kept_metrics"])},
        settings.get("table", TableSettings),
        settings.get("report.headline", list[str]),
        Rules(settings).per_of,
        settings.get("verdicts", VerdictSettings),
    )
    write_record(step.paths["comparison"], comparison)
    return f"with {earlier.compared}" if earlier.compared else "nothing to compare with"
