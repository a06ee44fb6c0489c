"""What each chart of the report shows: a period day by day, and the trends over the project's retros."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.comparison import Headline, named_and_rest
from harness_retro.measures.details import Day, Details, Usage
from harness_retro.render.facts import Facts
from harness_retro.render.markup import as_text
from harness_retro.render.report import drawing
from harness_retro.render.report.tables import (
    TOKEN_KINDS,
    Amounts,
    Column,
    Row,
    Table,
    added_up,
    count_columns,
    model_name,
    table_of,
)
from harness_retro.render.values import rate, rate_label

# As many as page.css has colours.
_MOST_SERIES = 4


class Chart(Struct, frozen=True):
    id: str
    shape: Literal["line", "bars"]
    title: str
    # Its rows are the chart's places, and hold all that is drawn.
    table: Table
    # None if there is nothing to draw.
    drawn: drawing.Drawing | None
    # From the top down.
    ticks: list[str]
    # The name of each series, if there are several.
    legend: list[str] = []
    total: str = ""
    note: str = ""


def trend_charts(facts: Facts, language: Language) -> list[Chart]:
    """Of rates, since periods differ in size."""
    return [
        _trend(f"trend-{number}", it, language)
        for number, it in enumerate(facts.comparison.headlines)
        if sum(value is not None for value in it.trend.values()) > 1 and any(it.trend.values())
    ]


def _trend(name: str, headline: Headline, language: Language) -> Chart:
    path, per = headline.change.path, headline.change.per
    show = partial(rate, path=path, per=per, language=language)
    header = [language.phrase("report.retro"), language.phrase("report.value")]
    table = Table(header, [Row(retro, [show(value)]) for retro, value in headline.trend.items()])
    drawn = drawing.line(list(headline.trend.values()))
    return Chart(name, "line", as_text(rate_label(path, per, language)), table, drawn, _ticks(drawn, show))


def _ticks(drawn: drawing.Drawing, show: Callable[[float], str]) -> list[str]:
    return [show(drawn.top), show(drawn.top / 2), "0"]


class DayCharts:
    """All have the same days: those on which the owner or a model did anything."""

    def __init__(self, facts: Facts, details: Details, language: Language) -> None:
        self._facts, self._details, self._language = facts, details, language
        self._usage = defaultdict[str, list[Usage]](list)
        for it in details.usage:
            self._usage[it.day].append(it)
        self._days = sorted({*self._usage, *details.days})

    def cost(self) -> Chart:
        language, by_model = self._language, self._facts.metrics[catalogue.cost_by_model]
        priced = [model for model, dollars in by_model.items() if dollars]
        named, rest = named_and_rest(priced, _MOST_SERIES - 1)
        groups = [(model_name(model, language), [model]) for model in named]
        if rest:
            groups.append((language.phrase("table.others", count=len(rest)), rest))
        if len(groups) != 1:
            groups.append((language.phrase("report.total"), priced))
        rows = {day: [self._dollars(day, models) for _, models in groups] for day in self._days}
        unpriced = ", ".join(model_name(model, language) for model, dollars in by_model.items() if dollars is None)
        note = (
            language.phrase("report.unpriced", models=unpriced) if unpriced else language.phrase("report.list_prices")
        )
        columns, total = [Column(title, language.dollars) for title, _ in groups], self._facts.metrics[catalogue.cost]
        chart = self._chart("cost_by_day", columns, rows, drawn=min(len(priced), _MOST_SERIES), least_top=0.02)
        return replace(chart, total=language.dollars(total) if total else "", note=note)

    def _dollars(self, day: str, models: list[str]) -> float | None:
        """A day on which only models with no price worked was not free."""
        if (usage := self._usage[day]) and all(it.dollars is None for it in usage):
            return None
        return sum(it.dollars or 0 for it in usage if it.model in models)

    def tokens(self) -> Chart:
        language = self._language
        rows = {day: [sum(getattr(it, kind) for it in self._usage[day]) for kind in TOKEN_KINDS] for day in self._days}
        chart = self._chart("tokens_by_day", count_columns(TOKEN_KINDS, language), rows, drawn=len(TOKEN_KINDS) - 1)
        return replace(chart, note=language.phrase("report.without_cache_reads"))

    def turns(self) -> Chart:
        rows = {day: [sum(it.turns for it in self._usage[day])] for day in self._days}
        chart = self._chart("turns_by_day", count_columns(["turns"], self._language), rows, drawn=1)
        return replace(chart, total=self._language.number(self._facts.metrics[catalogue.turns]))

    def prompts(self) -> Chart:
        days = {day: self._details.days.get(day, Day()) for day in self._days}
        rows = {day: [it.prompts, it.candidates] for day, it in days.items()}
        columns = count_columns(["prompts", "candidates"], self._language)
        chart = self._chart("prompts_by_day", columns, rows, drawn=2, is_stacked=False)
        return replace(chart, total=self._language.number(self._facts.metrics[catalogue.prompts]))

    def _chart(
        self,
        name: str,
        columns: list[Column],
        rows: Mapping[str, Amounts],
        drawn: int,
        is_stacked: bool = True,
        least_top: float = 2,
    ) -> Chart:
        """The first `drawn` columns are its series."""
        language, title = self._language, self._language.phrase(f"report.{name}")
        table = table_of(language.phrase("report.day"), columns, list(rows.items()), language)
        if not any(added_up(rows.values())[:drawn]):
            return Chart(name, "bars", title, table, None, [])
        places = [(date.fromisoformat(day) - date.fromisoformat(self._days[0])).days for day in rows]
        series = [[row[number] or 0 for row in rows.values()] for number in range(drawn)]
        shapes = drawing.bars(places, series, is_stacked, least_top)
        legend = [it.title for it in columns[:drawn]] if drawn > 1 else []
        return Chart(name, "bars", title, table, shapes, _ticks(shapes, columns[0].show), legend)
