"""Step: writes report.html, and the summary that closes a run."""

import os

from harness_retro.core.files import Json, replacing, write_bytes
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.core.working_files import read_working
from harness_retro.findings.correction_labels import apply_labels
from harness_retro.language.translation import Language
from harness_retro.measures.details import Details
from harness_retro.render.closing import closing
from harness_retro.render.facts import gather_facts
from harness_retro.render.listed import listed_findings
from harness_retro.render.report.candidates import candidate_rows
from harness_retro.render.report.charts import activity_charts, trend_charts
from harness_retro.render.report.html import write_page
from harness_retro.retros.document import read_any_draft


def run(step: Step) -> str:
    draft, language = read_any_draft(step.paths["draft"]), Language(step.paths["phrases"])
    facts = gather_facts(step, draft)
    findings = listed_findings(facts, draft, language)
    candidates = read_working(step.paths["corrections"], list[Json])
    rows = candidate_rows(apply_labels(candidates, step.paths["correction_labels"]), facts, language)
    trends, charts = (
        trend_charts(facts, language),
        activity_charts(facts, read_working(step.paths["details"], Details), language),
    )
    with replacing(step.paths["report"], is_durable=False) as stream:
        write_page(stream, facts, findings, trends, charts, rows, language)
    files = {"draft": step.paths["draft"], "metrics": step.paths["kept_metrics"], "report": step.paths["report"]}
    write_bytes(step.paths["closing"], os.fsencode(closing(facts, findings, files, language)), is_durable=False)
    return counted(sum(bool(chart.labels) for chart in trends + charts), "chart")
