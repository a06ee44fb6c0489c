"""The report's tables of figures: by model, by tool and by hook."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from harness_retro.core.text import one_line
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.measures.comparison import named_and_rest
from harness_retro.measures.details import Details, Usage
from harness_retro.measures.metrics_file import MetricsFile
from harness_retro.render.values import part_label
from harness_retro.transcripts.events import NONE

# None where nothing was measured.
Amounts = Sequence[float | None]
TOKEN_KINDS = ("output", "input", "cache_write", "cache_read")


class Column(Struct, frozen=True):
    title: str
    show: Callable[[float], str]


class Row(Struct, frozen=True):
    label: str
    cells: list[str]
    # The length of its bar, in percent of the longest.
    bar: float | None = None


class Table(Struct, frozen=True):
    header: list[str]
    rows: list[Row]
    total: Row | None = None


class Breakdown(Struct, frozen=True):
    id: str
    title: str
    # None if it was not measured.
    table: Table | None


def count_columns(names: Iterable[str], language: Language) -> list[Column]:
    return [Column(language.phrase(f"report.{name}"), language.number) for name in names]


def added_up(rows: Iterable[Amounts]) -> list[float | None]:
    """A column in which nothing was measured has no sum either."""
    columns = ([it for it in column if it is not None] for column in zip(*rows, strict=True))
    return [sum(column) if column else None for column in columns]


def table_of(axis: str, columns: list[Column], rows: Sequence[tuple[str, Amounts]], language: Language) -> Table:
    """With a total, unless that would only repeat the one row."""

    def row(label: str, amounts: Amounts) -> Row:
        return Row(label, [DASH if it is None else c.show(it) for c, it in zip(columns, amounts, strict=True)])

    total = row(language.phrase("report.total"), added_up(it for _, it in rows)) if len(rows) > 1 else None
    return Table([axis, *(it.title for it in columns)], [row(*it) for it in rows], total)


def model_name(model: str, language: Language) -> str:
    return language.phrase("report.unnamed_model") if model == NONE else one_line(model)


def figures_of(usage: Usage) -> Amounts:
    return [usage.dollars, usage.turns, *(getattr(usage, kind) for kind in TOKEN_KINDS)]


class Breakdowns:
    def __init__(self, metrics: MetricsFile, details: Details, most_rows: int, language: Language) -> None:
        self._metrics, self._details, self._most_rows, self._language = metrics, details, most_rows, language

    def models(self) -> Breakdown:
        language, by_model = self._language, dict[str, list[Amounts]]()
        for it in self._details.usage:
            by_model.setdefault(model_name(it.model, language), []).append(figures_of(it))
        cost = Column(language.phrase("report.cost"), language.dollars)
        rows = {model: added_up(days) for model, days in by_model.items()}
        return self._ranked("models", "report.model", [cost, *count_columns(["turns", *TOKEN_KINDS], language)], rows)

    def tools(self) -> Breakdown:
        rows = {tool: [count] for tool, count in self._metrics[catalogue.calls_by_tool].items()}
        return self._ranked("tools", "report.tool", count_columns(["calls"], self._language), rows)

    def hook_time(self) -> Breakdown:
        language = self._language
        if (by_hook := self._metrics[catalogue.runs_by_hook]) is None:
            return Breakdown("hook_time", language.phrase("report.hook_time"), None)
        seconds = Column(language.phrase("report.seconds"), lambda value: language.number(value, 1))
        rows = {hook: [it["seconds"], it["total"], it["failed"], it["timed_out"]] for hook, it in by_hook.items()}
        columns = [seconds, *count_columns(["runs", "failed", "timed_out"], language)]
        return self._ranked("hook_time", "hooks.hook", columns, rows)

    def refusals(self) -> Breakdown:
        language, blocks, unmarked = self._language, self._metrics[catalogue.blocks_by_hook], self._details.unmarked
        rows = {}
        for hook in {*blocks, *unmarked}:
            name = part_label(catalogue.blocks_by_hook.path, NONE, language) if hook == NONE else hook
            marked, others = blocks.get(hook, 0), unmarked.get(hook, 0)
            rows[name] = [marked + others, marked, others]
        calls, without = count_columns(["calls", "unmarked"], language)
        columns = [calls, Column(language.phrase("hooks.blocks"), language.number), without]
        return self._ranked("refusals", "hooks.hook", columns, rows)

    def _ranked(self, name: str, axis: str, columns: list[Column], rows: Mapping[str, Amounts]) -> Breakdown:
        """By the first column, which each row also shows as a bar."""
        language = self._language
        order = sorted(rows, key=lambda label: ([-(it or 0) for it in rows[label]], label))
        named, rest = named_and_rest(order, self._most_rows)
        shown = [(one_line(label), rows[label]) for label in named]
        if rest:
            shown.append((language.phrase("table.others", count=len(rest)), added_up(rows[it] for it in rest)))
        table, sizes = table_of(language.phrase(axis), columns, shown, language), [it[0] or 0 for _, it in shown]
        bars = [round(100 * size / (max(sizes) or 1), 1) for size in sizes]
        with_bars = [Row(row.label, row.cells, bar) for row, bar in zip(table.rows, bars, strict=True)]
        return Breakdown(name, language.phrase(f"report.{name}"), Table(table.header, with_bars, table.total))
