"""The table of numbers: now, the previous retro, and the change."""

from harness_retro.language.translation import DASH, Language
from harness_retro.measures.comparison import Row
from harness_retro.render import markdown
from harness_retro.render.values import metric_label, part_label, show, unit_of

_DIFFERENT, _REMOVED = "†", "‡"
# A percentage of a smaller number says nothing that the difference does not.
_PERCENT_FROM = 20


def numbers_table(rows: list[Row], language: Language) -> str:
    header = [language.phrase(f"table.{column}") for column in ("metric", "now", "previous", "change")]
    return markdown.paragraphs(
        markdown.table(header, (_cells(row, language) for row in rows), right=(1, 2, 3)),
        f"{_DIFFERENT} {language.phrase('table.different')}"
        if any(row.is_counted_differently for row in rows)
        else None,
        f"{_REMOVED} {language.phrase('table.removed')}" if any(row.is_removed for row in rows) else None,
    )


def folded_table(rows: list[Row], language: Language) -> str:
    """The rows that say nothing in either period are only named, in one line under the table."""
    telling = {row.path for row in rows if _is_telling(row)}
    silent = [row for row in rows if row.path not in telling and row.part is None and not row.others]
    groups = {"zero": [it for it in silent if it.now == 0], "unmeasured": [it for it in silent if it.now is None]}
    sentences = [
        language.phrase(f"table.{name}", metrics="; ".join(metric_label(row.path, language) for row in group))
        for name, group in groups.items()
        if group
    ]
    return markdown.paragraphs(numbers_table([it for it in rows if it.path in telling], language), " ".join(sentences))


def _is_telling(row: Row) -> bool:
    """A part's name says something by itself, such as that of a model with no price, and so does a mark."""
    return bool(row.now or row.previous or row.part or row.is_removed or row.is_counted_differently)


def _cells(row: Row, language: Language) -> list[str]:
    if row.part is not None:
        label = f"↳ {part_label(row.path, row.part, language)}"
    else:
        label = (
            f"↳ {language.phrase('table.others', count=row.others)}" if row.others else metric_label(row.path, language)
        )
    change = difference_of(row.path, row.now, row.previous, language)
    if row.is_counted_differently:
        change += f" {_DIFFERENT} {language.phrase('table.different_mark')}"
    if row.is_removed:
        change += f" {_REMOVED} {language.phrase('table.removed_mark')}"
    return [label, show(row.now, row.path, language), show(row.previous, row.path, language), change]


def difference_of(path: str, now: float | None, previous: float | None, language: Language) -> str:
    if now is None or previous is None:
        return DASH
    if now == previous:
        return "0"
    sign, difference = "+" if now > previous else "-", abs(now - previous)
    if unit_of(path) == "share":
        return sign + language.phrase("numbers.points", value=round(difference * 100, 1))
    relative = f" ({sign}{language.percent(difference / previous)})" if previous >= _PERCENT_FROM else ""
    return f"{sign}{show(difference, path, language)}{relative}"
