"""Puts the report's page together."""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import jinja2
from markupsafe import Markup
from msgspec import Struct

from harness_retro.core import paths
from harness_retro.core.files import Json, json_bytes
from harness_retro.findings.changes import Change
from harness_retro.language.translation import DASH, Language
from harness_retro.render.comparison import Comparison, difference_of
from harness_retro.render.facts import Facts
from harness_retro.render.header import in_short, period_of
from harness_retro.render.listed import Listed
from harness_retro.render.markup import as_html, as_inline_html, as_text
from harness_retro.render.moves import headline_changes, remark_on
from harness_retro.render.report.charts import Chart
from harness_retro.render.unmeasured import unmeasured
from harness_retro.render.values import metric_label, rate, show, unit_label
from harness_retro.render.worked import worked
from harness_retro.retros.kept import as_number, lookup

_HERE = Path(__file__).parent


class _Tile(Struct, frozen=True):
    label: str
    value: str
    change: str = ""
    rates: str = ""
    remark: str = ""
    is_clear: bool = False


def write_page(
    stream: BinaryIO,
    facts: Facts,
    findings: list[Listed],
    trends: list[Chart],
    charts: list[Chart],
    candidates: list[Json],
    language: Language,
) -> None:
    data = {"charts": trends + charts, "candidates": candidates, "words": language.groups["report"]}
    # With no `<`, no text can end the element.
    inert_data = json_bytes(data | {"marks": language.groups["numbers"]}, indent=None).replace(b"<", rb"\u003c")
    # Only scripts that carry it may run. It is the same for the same input, and no text can hold its own digest.
    nonce = hashlib.sha256(inert_data + json_bytes([findings, facts.kept], indent=None)).hexdigest()[:32]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"html": as_html, "inline": as_inline_html}
    environment.filters["number"] = lambda value: DASH if value is None else language.number(value)
    page = environment.from_string((_HERE / "page.html").read_text("utf-8")).render(
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        nonce=nonce,
        language=language,
        name=facts.name,
        project=facts.kept.get("project_id") or paths.file_name(facts.kept["project"]),
        period=f"{period_of(facts.kept, language).capitalize()} ({facts.timezone})",
        sessions=facts.kept["sources"]["sessions"],
        in_short=in_short(facts, language),
        tiles=[_tile(change, facts, language) for change in headline_changes(facts)],
        findings=findings,
        worked=worked(facts, language),
        trends=trends,
        charts=charts,
        shown_candidates=len(candidates),
        all_candidates=facts.metrics["corrections"]["candidates"],
        numbers=Comparison(facts.kept, facts.previous.metrics, facts.rules["table"], language).render(),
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


def _tile(change: Change, facts: Facts, language: Language) -> _Tile:
    path = change.path
    now, previous = (as_number(lookup(document, path)) for document in (facts.kept, facts.previous.metrics))
    label, value = as_text(metric_label(path, language)), show(now, path, language)
    if now is None or previous is None:
        return _Tile(label, value)
    if now == previous == 0:
        return _Tile(label, value, language.phrase("report.none_before"))
    before, after = (rate(it.value, path, change.per, language) for it in (change.before, change.now))
    per = unit_label(path, change.per, language)
    # A number must not break at its thousands.
    moved = difference_of(path, now, previous, language).replace(" ", "\xa0").replace("\xa0(", " (")
    difference = language.phrase("report.in_all" if per else "report.against", change=moved)
    return _Tile(
        label, value, difference, per and f"{before} → {after} {per}", remark_on(change, language), change.is_clear
    )
