"""Step: writes report.html, and the message that closes a run."""

import os

from harness_retro.core.files import read_record, replacing, write_bytes
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.language.translation import Language
from harness_retro.measures.details import Details
from harness_retro.render.closing import closing
from harness_retro.render.facts import read_facts
from harness_retro.render.findings import listed_findings
from harness_retro.render.report.charts import activity_charts, trend_charts
from harness_retro.render.report.html import ReportSettings, write_page
from harness_retro.retros.document import read_any_draft


def run(step: Step) -> str:
    facts, language = read_facts(step), Language(step.paths["phrases"])
    settings = step.settings.get("report", ReportSettings)
    findings = listed_findings(facts, read_any_draft(step.paths["draft"]), language)
    trends = trend_charts(facts, language)
    charts = activity_charts(facts, read_record(step.paths["details"], Details), settings.bars, language)
    with replacing(step.paths["report"], is_durable=False) as stream:
        write_page(stream, facts, findings, trends, charts, settings.candidates, language)
    files = {"draft": step.paths["draft"], "metrics": step.paths["kept_metrics"], "report": step.paths["report"]}
    write_bytes(step.paths["closing"], os.fsencode(closing(facts, findings, files, language)), is_durable=False)
    return counted(sum(bool(chart.labels) for chart in trends + charts), "chart")
