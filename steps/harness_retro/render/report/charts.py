"""What each chart of the report shows. page.js draws them."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from harness_retro.core.text import one_line
from harness_retro.findings.changes import reading
from harness_retro.language.translation import Language
from harness_retro.measures.details import Details
from harness_retro.measures.variation import unit_of
from harness_retro.render.facts import Facts
from harness_retro.render.markup import as_text
from harness_retro.render.values import rate_label, scaled
from harness_retro.transcripts.events import NONE


class Chart(Struct, frozen=True):
    id: str
    shape: Literal["line", "days", "bars"]
    title: str
    # What the labels are.
    axis: str
    labels: list[str]
    # By name: a value for each label.
    series: dict[str, Sequence[float | None]]


def trend_charts(facts: Facts, language: Language) -> list[Chart]:
    """Rates, since periods differ in size."""
    retros, charts = facts.previous.all_metrics | {facts.name: facts.kept}, []
    for number, path in enumerate(facts.rules["report"]["headline"]):
        values = [scaled(reading(document, path).value, path, unit_of(path)) for document in retros.values()]
        if len(values) - values.count(None) > 1 and any(values):
            title = as_text(rate_label(path, unit_of(path), language))
            charts.append(
                Chart(f"trend-{number}", "line", title, language.phrase("report.retro"), list(retros), {title: values})
            )
    return charts


def activity_charts(facts: Facts, details: Details, language: Language) -> list[Chart]:
    def bars(name: str, axis: str, series: list[str], rows: Mapping[str, Sequence[float]], none: str = NONE) -> Chart:
        largest = sorted((it for it in rows if any(rows[it])), key=lambda label: (-sum(rows[label]), label))
        shown, rest = largest[: facts.rules["report"]["bars"]], largest[facts.rules["report"]["bars"] :]
        labels, values = [none if it == NONE else one_line(it) for it in shown], [rows[it] for it in shown]
        if rest:
            labels.append(language.phrase("table.others", count=len(rest)))
            values.append([sum(rows[it][n] for it in rest) for n in range(len(series))])
        columns: dict[str, Sequence[float | None]] = {
            language.phrase(it): [row[n] for row in values] for n, it in enumerate(series)
        }
        return Chart(name, "bars", language.phrase(f"report.{name}"), language.phrase(axis), labels, columns)

    def tokens(name: str, *kinds: str) -> Chart:
        rows = {model: [counts[kind] for kind in kinds] for model, counts in details.tokens.items()}
        return bars(name, "report.model", [f"report.{kind}" for kind in kinds], rows)

    tools = {tool: [count] for tool, count in facts.metrics["tool_calls"]["by_tool"].items()}
    hooks = {
        it: [of["blocks"] - of["false"], of["false"]] for it, of in facts.metrics["false_blocks"]["by_hook"].items()
    }
    unnamed_hook = language.phrase("parts.metrics.hook_blocks.by_hook/none")
    return [
        _days(details.days, language),
        # Cache reads would dwarf the rest.
        tokens("tokens", "output", "input", "cache_write"),
        tokens("cache", "cache_read"),
        bars("tools", "report.tool", ["report.calls"], tools),
        bars("blocks", "hooks.hook", ["report.other_blocks", "hooks.false"], hooks, unnamed_hook),
    ]


def _days(days: Mapping[str, tuple[int, int]], language: Language) -> Chart:
    series: dict[str, Sequence[float | None]] = {
        language.phrase(f"report.{name}"): [counts[n] for counts in days.values()]
        for n, name in enumerate(("prompts", "candidates"))
    }
    return Chart("days", "days", language.phrase("report.days"), language.phrase("report.day"), list(days), series)
