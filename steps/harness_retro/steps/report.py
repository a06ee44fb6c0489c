"""Step: writes report.html, and the message that closes a run."""

import os

from harness_retro.core.files import read_record, write_bytes
from harness_retro.core.step import Step
from harness_retro.core.system import path_from
from harness_retro.core.text import size_text
from harness_retro.findings.surroundings import Surroundings
from harness_retro.language.translation import Language
from harness_retro.measures.details import Details
from harness_retro.render.closing import closing
from harness_retro.render.facts import read_facts
from harness_retro.render.findings import listed_findings
from harness_retro.render.report.candidates import candidate_rows
from harness_retro.render.report.cards import Cards
from harness_retro.render.report.page import Parts, ReportSettings, page
from harness_retro.retros.document import read_any_draft


def run(step: Step) -> str:
    facts, language, paths = read_facts(step), Language(step.paths["phrases"]), step.paths
    settings, draft = step.settings.get("report", ReportSettings), read_any_draft(paths["draft"])
    findings = listed_findings(facts, draft, language)
    cards = Cards(facts, draft, read_record(paths["surroundings"], Surroundings), language)
    long_words, reply_limit = read_record(paths["long_words"], dict[str, str]), step.settings.get("excerpts.reply", int)
    parts = Parts(
        cards=list(map(cards.card, findings)),
        candidates=candidate_rows(facts, long_words, settings.candidates, reply_limit, language),
        details=read_record(paths["details"], Details),
        most_rows=settings.bars,
        draft_folder=f"{path_from(paths['report'].parent, paths['draft'].parent)}/",
    )
    html = page(facts, parts, language)
    write_bytes(paths["report"], html, is_durable=False)
    files = {"draft": paths["draft"], "metrics": paths["kept_metrics"], "report": paths["report"]}
    write_bytes(
        paths["closing"], os.fsencode(closing(facts, findings, step.harness, files, language)), is_durable=False
    )
    return size_text(len(html))
