"""The table of numbers: now, the previous retro, and the change."""

from collections.abc import Iterator
from typing import Any

from harness_retro.core.files import Json
from harness_retro.findings.changes import was_counted_differently
from harness_retro.language.translation import DASH, Language
from harness_retro.render import markdown
from harness_retro.render.values import metric_label, part_label, show
from harness_retro.retros.kept import as_number, is_breakdown, lookup

_DIFFERENT, _REMOVED = "†", "‡"
# A percentage of a smaller number says nothing that the difference does not.
_PERCENT_FROM = 20


class Comparison:
    def __init__(self, now: Json, previous: Json | None, rule: Json, language: Language) -> None:
        self._now, self._previous = now, previous or {}
        self._rule, self._language = rule, language
        self._marks: set[str] = set()

    def render(self) -> str:
        removed = self._removed()
        rows = [row for path in self._rule["rows"] if path not in removed for row in self._rows(path)]
        for path, value in removed.items():
            self._marks.add(_REMOVED)
            mark = f"{DASH} {_REMOVED} {self._language.phrase('table.removed_mark')}"
            rows.append([metric_label(path, self._language), DASH, show(value, path, self._language), mark])
        header = [self._language.phrase(f"table.{column}") for column in ("metric", "now", "previous", "change")]
        notes = {_DIFFERENT: "table.different", _REMOVED: "table.removed"}
        legend = [f"{mark} {self._language.phrase(note)}" for mark, note in notes.items() if mark in self._marks]
        return markdown.paragraphs(markdown.table(header, rows, right=(1, 2, 3)), *legend)

    def _rows(self, path: str) -> Iterator[list[str]]:
        now, previous = lookup(self._now, path), lookup(self._previous, path)
        if not is_breakdown(path):
            yield self._row(metric_label(path, self._language), path, as_number(now), as_number(previous))
            return
        now, previous = _counts(now), _counts(previous)
        if path == "metrics.skills":
            yield self._row(metric_label(path, self._language), path, _total(now), _total(previous))
        ours, theirs = now or {}, previous or {}
        names = sorted({*ours, *theirs}, key=lambda name: (-ours.get(name, 0), -theirs.get(name, 0), name))
        # One name is no longer to show than "1 other".
        shown = names if len(names) <= self._rule["top"] + 1 else names[: self._rule["top"]]
        for name in shown:
            yield self._row(
                f"↳ {part_label(path, name, self._language)}", path, _total(now, [name]), _total(previous, [name])
            )
        if rest := names[len(shown) :]:
            label = f"↳ {self._language.phrase('table.others', count=len(rest))}"
            yield self._row(label, path, _total(now, rest), _total(previous, rest))

    def _row(self, label: str, path: str, now: float | None, previous: float | None) -> list[str]:
        change = difference_of(path, now, previous, self._language)
        if now is not None and previous is not None and was_counted_differently(self._now, self._previous, path):
            self._marks.add(_DIFFERENT)
            change = f"{change} {_DIFFERENT} {self._language.phrase('table.different_mark')}"
        return [label, show(now, path, self._language), show(previous, path, self._language), change]

    def _removed(self) -> dict[str, float]:
        """Metrics that the previous file has and this one does not even name."""
        present = {path for path, _ in _leaves(self._now["metrics"], "metrics")}
        values = {
            path: _total(_counts(value)) if isinstance(value, dict) else as_number(value)
            for path, value in _leaves(self._previous.get("metrics", {}), "metrics")
            if not any(name in present for name in (path, path.rpartition(".")[0]))
        }
        return {path: value for path, value in values.items() if value is not None}


def difference_of(path: str, now: float | None, previous: float | None, language: Language) -> str:
    if now is None or previous is None:
        return DASH
    if now == previous:
        return "0"
    sign, difference = "+" if now > previous else "-", abs(now - previous)
    if path.endswith("share"):
        return sign + language.phrase("numbers.points", value=round(difference * 100, 1))
    relative = f" ({sign}{language.percent(difference / previous)})" if previous >= _PERCENT_FROM else ""
    return f"{sign}{show(difference, path, language)}{relative}"


def _counts(value: Any) -> dict[str, float] | None:
    return {name: count for name, count in value.items() if as_number(count)} if isinstance(value, dict) else None


def _total(counts: dict[str, float] | None, names: list[str] | None = None) -> float | None:
    """A name that a measured breakdown lacks counts as zero."""
    return None if counts is None else sum(counts.get(name, 0) for name in names or counts)


def _leaves(group: Json, prefix: str, depth: int = 3) -> Iterator[tuple[str, Any]]:
    for key, value in group.items():
        path = f"{prefix}.{key}"
        if isinstance(value, dict) and not is_breakdown(path) and depth > 1:
            yield from _leaves(value, path, depth - 1)
        else:
            yield path, value
