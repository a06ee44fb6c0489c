"""Puts the report's page together."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup
from msgspec import Struct

from harness_retro.core.files import printable
from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.details import Details
from harness_retro.render.checks import checks_table
from harness_retro.render.facts import Facts
from harness_retro.render.header import in_short, recorded_range
from harness_retro.render.hooks import hooks
from harness_retro.render.leftovers import leftovers_gaps, leftovers_table
from harness_retro.render.markdown import bullets, paragraphs
from harness_retro.render.markup import as_html, as_inline_html, with_whole_days
from harness_retro.render.opening import FIRST_FINDINGS
from harness_retro.render.report.candidates import CandidateRow
from harness_retro.render.report.cards import Card
from harness_retro.render.report.charts import DayCharts, trend_charts
from harness_retro.render.report.drawing import HEIGHT
from harness_retro.render.report.tables import Breakdowns
from harness_retro.render.report.tiles import tiles
from harness_retro.render.table import folded_table
from harness_retro.render.unmeasured import unmeasured
from harness_retro.render.worked import worked

_HERE = Path(__file__).parent
_PHRASES_OF_THE_SCRIPT = ("report", "candidate", "signals")


class ReportSettings(Struct, frozen=True):
    bars: int
    candidates: int


class Parts(Struct, frozen=True):
    """What the page has besides the facts that it shares with the draft."""

    cards: list[Card]
    candidates: list[CandidateRow]
    details: Details
    most_rows: int
    # From the page to the draft's folder, for the owner's relative links.
    draft_folder: str


def page(facts: Facts, parts: Parts, language: Language) -> bytes:
    script = (_HERE / "page.js").read_text("utf-8")
    data = {"candidates": parts.candidates} | {group: language.groups[group] for group in _PHRASES_OF_THE_SCRIPT}
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, optimized=False
    )
    environment.filters["html"] = lambda text: as_html(text, parts.draft_folder)
    environment.filters["inline"] = lambda text: as_inline_html(text, parts.draft_folder)
    environment.filters["days"] = with_whole_days
    html = environment.from_string((_HERE / "page.html").read_text("utf-8")).render(
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        script=Markup(script),
        # The page lets no script run but the one with this digest.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no `<`, no text can end the element.
        data=Markup(printable(msgspec.json.encode(data).decode()).decode().replace("<", r"\u003c")),
        **_variables(facts, parts, language),
    )
    return html.encode(errors="replace")


def _variables(facts: Facts, parts: Parts, language: Language) -> dict[str, Any]:
    metrics, cost = facts.metrics, facts.metrics[catalogue.cost]
    scope = [
        f"{recorded_range(facts, language).capitalize()} ({facts.period.timezone})",
        language.counted(metrics[catalogue.sessions], "session"),
        *([language.dollars(cost)] if cost else []),
    ]
    leftovers = [leftovers_table(facts.leftovers, language, facts.shown.rows)] if facts.leftovers.repos else []
    if gaps := bullets(leftovers_gaps(facts.leftovers, language)):
        leftovers += [language.phrase("report.not_measured_list"), gaps]
    return {
        "language": language,
        "words": language.groups["report"],
        "headings": language.groups["headings"],
        "name": facts.name,
        "project": facts.project_name,
        "scope": scope,
        "cards": parts.cards,
        "first_cards": FIRST_FINDINGS,
        "worked": worked(facts, language),
        "in_short": in_short(metrics, language),
        "tiles": tiles(facts, language),
        "height": HEIGHT,
        "days": DayCharts(facts, parts.details, language),
        "breakdowns": Breakdowns(metrics, parts.details, parts.most_rows, language),
        "trends": trend_charts(facts, language),
        "has_unmarked": bool(parts.details.unmarked),
        "hooks": hooks(facts, language),
        "checks": checks_table(facts, language),
        "leftovers": paragraphs(*leftovers),
        "shown_candidates": len(parts.candidates),
        "all_candidates": len(facts.labelled.corrections.all),
        "numbers": folded_table(facts.comparison.table, language),
        "unmeasured": unmeasured(facts, language),
    }
