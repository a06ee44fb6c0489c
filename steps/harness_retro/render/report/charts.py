"""What each chart of the report shows. page.js draws them."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from harness_retro.core.text import one_line
from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.details import Day, Details
from harness_retro.render.facts import Facts
from harness_retro.render.markup import as_text
from harness_retro.render.values import part_label, rate_label, scaled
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
    """Of rates, since periods differ in size."""
    charts = []
    for number, headline in enumerate(facts.comparison.headlines):
        path, per = headline.change.path, headline.change.per
        values = [scaled(value, path, per) for value in headline.trend.values()]
        if len(values) - values.count(None) > 1 and any(values):
            title, retros = as_text(rate_label(path, per, language)), list(headline.trend)
            charts.append(
                Chart(f"trend-{number}", "line", title, language.phrase("report.retro"), retros, {title: values})
            )
    return charts


def activity_charts(facts: Facts, details: Details, most_bars: int, language: Language) -> list[Chart]:
    def bars(name: str, axis: str, series: list[str], rows: Mapping[str, Sequence[float]], none: str = NONE) -> Chart:
        largest = sorted((it for it in rows if any(rows[it])), key=lambda label: (-sum(rows[label]), label))
        shown, rest = largest[:most_bars], largest[most_bars:]
        labels, values = [none if it == NONE else one_line(it) for it in shown], [rows[it] for it in shown]
        if rest:
            labels.append(language.phrase("table.others", count=len(rest)))
            values.append([sum(rows[it][n] for it in rest) for n in range(len(series))])
        columns: dict[str, Sequence[float | None]] = {
            language.phrase(it): [row[n] for row in values] for n, it in enumerate(series)
        }
        return Chart(name, "bars", language.phrase(f"report.{name}"), language.phrase(axis), labels, columns)

    tokens = {model: [it.output, it.input, it.cache_write] for model, it in details.tokens.items()}
    # Cache reads would dwarf the rest, so they have a chart of their own.
    cache = {model: [it.cache_read] for model, it in details.tokens.items()}
    tools = {tool: [count] for tool, count in facts.metrics[catalogue.calls_by_tool].items()}
    by_hook = facts.metrics[catalogue.false_blocks_by_hook] or {}
    hooks = {hook: [it["blocks"] - it["false"], it["false"]] for hook, it in by_hook.items()}
    unnamed_hook = part_label(catalogue.blocks_by_hook.path, NONE, language)
    return [
        _days(details.days, language),
        bars("tokens", "report.model", ["report.output", "report.input", "report.cache_write"], tokens),
        bars("cache", "report.model", ["report.cache_read"], cache),
        bars("tools", "report.tool", ["report.calls"], tools),
        bars("blocks", "hooks.hook", ["report.other_blocks", "hooks.false"], hooks, unnamed_hook),
    ]


def _days(days: Mapping[str, Day], language: Language) -> Chart:
    series: dict[str, Sequence[float | None]] = {
        language.phrase("report.prompts"): [day.prompts for day in days.values()],
        language.phrase("report.candidates"): [day.candidates for day in days.values()],
    }
    return Chart("days", "days", language.phrase("report.days"), language.phrase("report.day"), list(days), series)
