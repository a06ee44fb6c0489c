"""This period beside earlier ones: the rows of the table of numbers, the headline numbers and their trends."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct

from harness_retro.measures.catalogue import CATALOGUE, TABLE_ROWS
from harness_retro.measures.changes import Change, VerdictSettings, change_of, reading, was_counted_differently
from harness_retro.measures.metric import Per
from harness_retro.measures.metrics_file import MetricsFile, Number


class TableSettings(Struct, frozen=True):
    top: int
    # None for the catalogue's own choice.
    rows: list[str] | None


class Row(Struct, frozen=True):
    path: str
    now: Number | None
    previous: Number | None
    # In a breakdown: the name of the one part that the row shows, or the number of parts that it adds up.
    part: str | None = None
    others: int = 0
    is_counted_differently: bool = False
    # Only the previous retro has this metric.
    is_removed: bool = False


class Headline(Struct, frozen=True):
    now: Number | None
    previous: Number | None
    change: Change
    # As in `change`, for each of the project's retros by name, oldest first.
    trend: dict[str, Number | None]


class Comparison(Struct, frozen=True):
    table: list[Row]
    headlines: list[Headline]
    # The headline numbers that can be compared and have moved, the clearest change first.
    moved: list[Change]


def compare(
    retros: Mapping[str, MetricsFile],
    table: TableSettings,
    headline_paths: Iterable[str],
    per_of: Callable[[str], Per | None],
    least: VerdictSettings,
) -> Comparison:
    """`retros` are the project's, by name and oldest first. The last is compared with the one before it."""
    *_, previous, now = MetricsFile(), *retros.values()
    headlines = [
        Headline(
            now.number(path),
            previous.number(path),
            change_of(previous, now, path, per_of(path), least),
            {name: reading(file, path, per_of(path)).value for name, file in retros.items()},
        )
        for path in headline_paths
    ]
    return Comparison(table_rows(now, previous, table), headlines, _moved(it.change for it in headlines))


def _moved(changes: Iterable[Change]) -> list[Change]:
    def size(change: Change) -> tuple[float, float]:
        """Where no test can be made, the relative difference orders them."""
        before, now = change.before.value or 0, change.now.value or 0
        return abs(change.strength), abs(now - before) / max(now + before, 1e-9)

    comparable = (it for it in changes if it.lack not in ("not-measured", "counted-differently", "overlap"))
    return sorted((change for change in comparable if any(size(change))), key=size, reverse=True)


def table_rows(now: MetricsFile, previous: MetricsFile, settings: TableSettings) -> list[Row]:
    removed = _removed(now, previous)
    wanted = [metric.path for metric in TABLE_ROWS] if settings.rows is None else settings.rows
    rows = [row for path in wanted if path not in removed for row in _rows(now, previous, path, settings.top)]
    return rows + [Row(path, None, value, is_removed=True) for path, value in removed.items()]


def _rows(now: MetricsFile, previous: MetricsFile, path: str, top: int) -> Iterator[Row]:
    def row(ours: float | None, theirs: float | None, part: str | None = None, others: int = 0) -> Row:
        is_different = None not in (ours, theirs) and was_counted_differently(now, previous, path)
        return Row(path, ours, theirs, part, others, is_different)

    if (metric := CATALOGUE.by_path.get(path)) is None or not metric.is_breakdown:
        yield row(now.number(path), previous.number(path))
        return
    ours, theirs = now.parts(path), previous.parts(path)
    names = sorted(
        {*(ours or ()), *(theirs or ())}, key=lambda it: (-(_sum(ours, [it]) or 0), -(_sum(theirs, [it]) or 0), it)
    )
    if metric.has_total_row:
        yield row(_sum(ours, names), _sum(theirs, names))
    shown, rest = named_and_rest(names, top)
    unmeasured, unmeasured_before = now.unmeasured_parts(path), previous.unmeasured_parts(path)
    for name in [*shown, *(name for name in unmeasured if name not in shown)]:
        value = None if name in unmeasured else _sum(ours, [name])
        yield row(value, None if name in unmeasured_before else _sum(theirs, [name]), part=name)
    if rest:
        yield row(_sum(ours, rest), _sum(theirs, rest), others=len(rest))


def named_and_rest(names: list[str], top: int) -> tuple[list[str], list[str]]:
    """The rest is never one name: a row that says "1 other" would take the place of the name that it hides."""
    return (names, []) if len(names) <= top + 1 else (names[:top], names[top:])


def _sum(parts: Mapping[str, float] | None, names: Iterable[str]) -> float | None:
    """A name that a measured breakdown lacks counts as zero."""
    return None if parts is None else sum(parts.get(name, 0) for name in names)


def _removed(now: MetricsFile, previous: MetricsFile) -> dict[str, float]:
    """Metrics that the previous file has and this one does not even name."""
    gone = (path for path in previous.values if now.values.keys().isdisjoint((path, path.rpartition(".")[0])))
    values = {
        path: previous.number(path) if (parts := previous.parts(path)) is None else sum(parts.values())
        for path in gone
        if path.startswith("metrics.")
    }
    return {path: value for path, value in values.items() if value is not None}
