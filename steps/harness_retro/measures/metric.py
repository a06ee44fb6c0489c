"""What an entry of the catalogue is made of."""

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

from msgspec import Struct, field

if TYPE_CHECKING:
    from harness_retro.measures.labelled import Reviewed
    from harness_retro.measures.session import Session
    from harness_retro.measures.totals import Totals

# What a count is divided by, so that a long period can be compared with a short one.
Per = Literal["session", "prompt", "call", "block", "launch", "read", "chance"]
Source = Literal["session", "totals", "review"]
Unit = Literal["count", "tokens", "bytes", "seconds", "share", "dollars"]
# A count for each session, by the session's id.
Series = Mapping[str, int]
# The same, of what need not be whole.
Amounts = Mapping[str, float]
# The least that one event adds. Seconds and dollars can vary less than a count does.
_GRAINS = {"seconds": 0.001, "dollars": 0.000001}
_Value = TypeVar("_Value", covariant=True)
_Given = TypeVar("_Given", covariant=True)


class Measured(Struct, Generic[_Value], frozen=True):
    """A value with the sessions that it came from. Without those, no verdict can tell a change from chance."""

    value: _Value
    series: Amounts = field(default_factory=dict)
    # For a breakdown, by the part's name.
    parts: Mapping[str, Amounts] = field(default_factory=dict)


class Metric(Struct, Generic[_Value], frozen=True, eq=False, kw_only=True):
    # Its place in the metrics file, as a `Watch:` line and a setting name it.
    path: str
    # In English. Other languages have it under `metrics` in their phrases.
    label: str
    definition: str
    # What `measure` is given: each session, the period's totals, or the labels and what else comes after the stop.
    source: Source
    measure: Callable[[Any], Any]
    unit: Unit = "count"
    # None if it is no rate.
    per: Per | None = None
    # Raise it when a change of code makes the same transcripts give another number.
    version: int = 1
    # The settings that decide what is counted. With the version, they make the metric's fingerprint.
    shaped_by: tuple[str, ...] = ()
    # Its value is a count for each of some names, such as tools.
    is_breakdown: bool = False
    # It describes the day of the run, not a sample of sessions, so chance plays no part in a change.
    is_snapshot: bool = False
    # A prompt has many of them, so the rate is shown for one prompt and not for a hundred.
    is_plentiful: bool = False
    # It is too low while candidates lack labels.
    needs_labels: bool = False
    # A breakdown whose sum is no other metric, so the table adds it up.
    has_total_row: bool = False
    # For a breakdown whose parts have several figures: the one that the table shows. The others are plain counts.
    main_figure: str | None = None


class Traits(TypedDict, total=False):
    unit: Unit
    per: Per
    version: int
    shaped_by: tuple[str, ...]
    is_breakdown: bool
    is_snapshot: bool
    is_plentiful: bool
    needs_labels: bool
    has_total_row: bool
    main_figure: str


class _Decorator(Protocol[_Given]):
    """Tells the type checker that a metric's value is of the type that its function gives, bare or as `Measured`."""

    @overload
    def __call__(self, measure: Callable[[_Given], Measured[_Value]], /) -> Metric[_Value]: ...
    @overload
    def __call__(self, measure: Callable[[_Given], _Value], /) -> Metric[_Value]: ...


class Catalogue:
    """Its three decorators turn a function into a metric. The function's docstring is the definition."""

    def __init__(self) -> None:
        self.by_path: dict[str, Metric[object]] = {}

    def per_session(
        self, path: str, label: str, **traits: Unpack[Traits]
    ) -> Callable[[Callable[["Session"], _Value]], Metric[_Value]]:
        """The function counts one session, and the metric is the sum."""
        return lambda measure: self._add(path, label, "session", measure, traits)

    def from_totals(self, path: str, label: str, **traits: Unpack[Traits]) -> "_Decorator[Totals]":
        return lambda measure: self._add(path, label, "totals", measure, traits)

    def from_review(self, path: str, label: str, **traits: Unpack[Traits]) -> "_Decorator[Reviewed]":
        """Such a metric is null everywhere but in the metrics file that a whole retro keeps."""
        return lambda measure: self._add(path, label, "review", measure, traits)

    def _add(
        self,
        path: str,
        label: str,
        source: Source,
        measure: Callable[[Any], Any],
        traits: Traits,
    ) -> Metric[Any]:
        definition = inspect.cleandoc(measure.__doc__ or "")
        self.by_path[path] = Metric(
            path=path, label=label, definition=definition, source=source, measure=measure, **traits
        )
        return self.by_path[path]

    def from_source(self, source: Source) -> list[Metric[object]]:
        return [metric for metric in self.by_path.values() if metric.source == source]

    def find(self, path: str) -> Metric[object] | None:
        """The metric at the path, or the breakdown that a path such as `metrics.skills.tdd` points into."""
        if path in self.by_path:
            return self.by_path[path]
        return next((it for it in self.by_path.values() if it.is_breakdown and path.startswith(f"{it.path}.")), None)

    def unit_at(self, path: str) -> Unit:
        if (metric := self.find(path)) is None:
            return "count"
        is_another_figure = metric.main_figure and path != metric.path and not path.endswith(f".{metric.main_figure}")
        return "count" if is_another_figure else metric.unit

    def grain_at(self, path: str) -> float:
        return _GRAINS.get(self.unit_at(path), 1.0)


def total_of(series: Series) -> Measured[int]:
    return Measured(sum(series.values()), series)


def breakdown_of(parts: Mapping[str, Series]) -> Measured[Mapping[str, int]]:
    """The largest part first."""
    totals = sorted((-sum(series.values()), name) for name, series in parts.items())
    return Measured({name: -total for total, name in totals}, parts=parts)


def share(part: int, whole: int) -> float | None:
    """From 0 to 1. A share of nothing is not measured."""
    return round(part / whole, 4) if whole else None
