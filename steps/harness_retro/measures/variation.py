"""How much a rate varies between sessions. A metrics file keeps this, so a later retro can judge a change."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Protocol

from msgspec import UNSET, Meta, Struct, UnsetType

from harness_retro.measures.metric import Amounts, Per, Series

# The bounds keep a damaged file's numbers out of the arithmetic.
_Count = Annotated[int, Meta(ge=0, le=10**15)]
_Dispersion = Annotated[float, Meta(ge=0, le=1e100)]
# For each thing that metrics are compared per: how many of it each session had.
Exposure = Mapping[Per, Series]


class PeriodSize(Struct, frozen=True):
    """How many prompts, calls or the like a period had, and in how many sessions."""

    total: _Count = 0
    sessions: _Count = 0


class MedianSpread(Struct, frozen=True):
    sessions: _Count = 0
    # The standard error of the median.
    error: _Count | None = None


class Variation(Struct, frozen=True):
    units: dict[str, PeriodSize] = {}
    start_context: MedianSpread = MedianSpread()
    # By a metric's path.
    dispersion: dict[str, _Dispersion] = {}
    # Candidates that have no label. Only a whole retro knows.
    unlabelled: _Count | UnsetType = UNSET


class _InSession(Protocol):
    @property
    def session(self) -> str: ...


def by_session(events: Iterable[_InSession]) -> Series:
    return Counter(event.session for event in events)


def period_sizes(exposure: Exposure) -> dict[str, PeriodSize]:
    return {per: PeriodSize(sum(it.values()), sum(map(bool, it.values()))) for per, it in exposure.items()}


def dispersions(counts: Mapping[str, tuple[Per, Amounts, float]], exposure: Exposure) -> dict[str, float]:
    """By path, from what a metric is compared per, its series and its grain. A count of zero has none."""
    sessions = {per: _SessionSizes(sizes) for per, sizes in exposure.items() if any(sizes.values())}
    return {
        path: max(grain, sessions[per].dispersion(series))
        for path, (per, series, grain) in sorted(counts.items())
        if per in sessions and any(series.values())
    }


class _SessionSizes:
    def __init__(self, sizes: Series) -> None:
        whole = self._whole = sum(sizes.values())
        # A large session pulls the period's rate towards its own, so its distance from that rate is scaled up.
        self._sessions = {session: (size, 1 / (1 - size / whole or 1)) for session, size in sizes.items()}
        self._squares = sum([size * size * weight for size, weight in self._sessions.values()])

    def dispersion(self, counts: Amounts) -> float:
        """How many times more the total varies than it would if events came one by one, at random.

        It is the sandwich estimate for a ratio, the sum of weight · (count − rate · size)², multiplied out.
        """
        total = sum(counts.values())
        rate = total / self._whole
        spread = rate * rate * self._squares
        for session, count in counts.items():
            size, weight = self._sessions.get(session, (0, 1))
            spread += weight * count * (count - 2 * rate * size)
        return float(f"{spread / total:.3g}")


def median_of(values: Collection[int]) -> float | None:
    """A whole number stays one, so that the metrics file does not show it as 20000.0."""
    if not (ordered := sorted(values)):
        return None
    twice = ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]
    return twice / 2 if twice % 2 else twice // 2


def median_spread(values: Collection[int]) -> MedianSpread:
    """The error comes from the ranks that bound the median's 95% interval, which holds for any distribution."""
    if len(ordered := sorted(values)) < 2:
        return MedianSpread(len(ordered))
    rank = max(0, round((len(ordered) + 1) / 2 - 0.98 * math.sqrt(len(ordered))) - 1)
    return MedianSpread(len(ordered), round((ordered[-1 - rank] - ordered[rank]) / (2 * 1.96)))
