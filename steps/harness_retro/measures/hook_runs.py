"""The period's hook runs, in all and for each hook."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from harness_retro.measures.metric import Measured
from harness_retro.measures.session import SessionCounts
from harness_retro.transcripts.events import NONE

_FIGURES = ("total", "failed", "timed_out", "seconds")


class HookRuns:
    def __init__(self, sessions: Sequence[SessionCounts]) -> None:
        # Where no session was logged, a count of zero would be a guess.
        self._is_measured = any(it.hooks or not it.lacks_log for it in sessions if it.at or it.hooks)
        # By hook and session: the figures, with milliseconds for the seconds.
        self._runs = defaultdict[str, dict[str, list[int]]](dict)
        for session in sessions:
            for it in session.hooks:
                figures = self._runs[f"{it.event or NONE}: {it.name or NONE}"].setdefault(session.id, [0, 0, 0, 0])
                for place, count in enumerate((it.count, it.failed, it.timed_out, it.milliseconds)):
                    figures[place] += count

    def figure(self, name: str) -> Measured[float | None]:
        series = defaultdict[str, float](int)
        for hook in self._runs:
            for session, count in self._series(hook, name).items():
                series[session] += count
        return Measured(_sum(series), series) if self._is_measured else Measured(None)

    @property
    def by_hook(self) -> Measured[Mapping[str, Mapping[str, float]] | None]:
        """The hook that took the most time first."""
        parts = {f"{hook}.{name}": self._series(hook, name) for hook in self._runs for name in _FIGURES}
        values = {hook: {name: _sum(parts[f"{hook}.{name}"]) for name in _FIGURES} for hook in self._runs}
        order = sorted(values, key=lambda hook: (-values[hook]["seconds"], -values[hook]["total"], hook))
        return Measured({hook: values[hook] for hook in order}, parts=parts) if self._is_measured else Measured(None)

    def _series(self, hook: str, name: str) -> dict[str, float]:
        place = _FIGURES.index(name)
        return {
            session: it[place] / 1000 if name == "seconds" else it[place] for session, it in self._runs[hook].items()
        }


def _sum(series: Mapping[str, float]) -> float:
    return round(sum(series.values()), 3)
