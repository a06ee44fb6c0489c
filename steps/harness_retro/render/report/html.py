"""Puts the report's page together."""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import jinja2
from markupsafe import Markup
from msgspec import Struct

from harness_retro.core.files import json_bytes
from harness_retro.core.period import local_time
from harness_retro.core.text import inert
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import by_strength
from harness_retro.measures.comparison import Headline
from harness_retro.measures.correction_labels import in_words
from harness_retro.render.facts import Facts
from harness_retro.render.findings import ListedFinding
from harness_retro.render.header import in_short, period_of
from harness_retro.render.markup import as_html, as_inline_html, as_text
from harness_retro.render.report.charts import Chart
from harness_retro.render.table import difference_of, numbers_table
from harness_retro.render.unmeasured import unmeasured
from harness_retro.render.values import (
    metric_label,
    per_label,
    rate,
    remark_on,
    show,
)
from harness_retro.render.worked import worked

_HERE = Path(__file__).parent


class ReportSettings(Struct, frozen=True):
    bars: int
    candidates: int


class _Tile(Struct, frozen=True):
    label: str
    value: str
    change: str = ""
    rates: str = ""
    remark: str = ""
    is_clear: bool = False


class _CandidateRow(Struct, frozen=True):
    id: str
    session: str
    kind: str
    process: float
    score: int
    signals: list[str]
    state: str
    label: str
    when: str
    words: str
    action: str


def write_page(
    stream: BinaryIO,
    facts: Facts,
    findings: list[ListedFinding],
    trends: list[Chart],
    charts: list[Chart],
    most_candidates: int,
    language: Language,
) -> None:
    candidates = _candidate_rows(facts, most_candidates, language)
    data = {"charts": trends + charts, "candidates": candidates, "words": language.groups["report"]}
    # With no `<`, no text can end the element.
    inert_data = json_bytes(data | {"marks": language.groups["numbers"]}, indent=None).replace(b"<", rb"\u003c")
    # Only scripts that carry the nonce may run. A digest of the content keeps the page the same from run to run, and
    # no text from a transcript can guess it.
    nonce = hashlib.sha256(inert_data + json_bytes([findings, facts.metrics.as_json()], indent=None)).hexdigest()[:32]
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, optimized=False
    )
    environment.filters |= {"html": as_html, "inline": as_inline_html}
    environment.filters["number"] = lambda value: DASH if value is None else language.number(value)
    page = environment.from_string((_HERE / "page.html").read_text("utf-8")).render(
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        nonce=nonce,
        language=language,
        name=facts.name,
        project=facts.project_name,
        period=f"{period_of(facts.period, language).capitalize()} ({facts.period.timezone})",
        sessions=facts.metrics[catalogue.sessions],
        in_short=in_short(facts.metrics, language),
        tiles=[_tile(headline, language) for headline in facts.comparison.headlines],
        findings=findings,
        worked=worked(facts, language),
        trends=trends,
        charts=charts,
        shown_candidates=len(candidates),
        all_candidates=len(facts.labelled.corrections.all),
        numbers=numbers_table(facts.comparison.table, language),
        unmeasured=unmeasured(facts, language),
    )
    stream.writelines([page.encode(errors="replace"), b'\n<script id="data" type="application/json">', inert_data])
    for script in (_plotly(), (_HERE / "page.js").read_bytes()):
        stream.writelines([f'</script>\n<script nonce="{nonce}">'.encode(), script])
    stream.write(b"</script>\n</body>\n</html>\n")


def _plotly() -> bytes:
    """Found without importing the package, which is slow to start."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes()


def _tile(headline: Headline, language: Language) -> _Tile:
    change, path, now, previous = headline.change, headline.change.path, headline.now, headline.previous
    label, value = as_text(metric_label(path, language)), show(now, path, language)
    if now is None or previous is None:
        return _Tile(label, value)
    if now == previous == 0:
        return _Tile(label, value, language.phrase("report.none_before"))
    before, after = (rate(it.value, path, change.per, language) for it in (change.before, change.now))
    per = per_label(path, change.per, language)
    # A number must not break at its thousands.
    moved = difference_of(path, now, previous, language).replace(" ", "\xa0").replace("\xa0(", " (")
    difference = language.phrase("report.in_all" if per else "report.against", change=moved)
    rates = per and f"{before} → {after} {per}"
    return _Tile(label, value, difference, rates, remark_on(change, language), change.is_clear)


def _candidate_rows(facts: Facts, limit: int, language: Language) -> list[_CandidateRow]:
    corrections = facts.labelled.corrections
    labels = {it.id: ("skipped", language.phrase("report.skipped")) for it in corrections.skipped}
    labels |= {it.id: ("confirmed", in_words(kind)) for kind, group in corrections.by_kind.items() for it in group}
    return [
        _CandidateRow(
            *(it.id, it.session, it.kind, it.process, it.score, it.signals),
            *labels.get(it.id, ("unlabelled", "")),
            when=local_time(it.at, facts.period.timezone),
            words=inert(it.owner_words),
            action=inert(str(it.last_action or "")),
        )
        for it in by_strength(corrections.all)[:limit]
    ]
