"""Tells trouble that has stopped from trouble that merely has not come up lately."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from math import prod

from msgspec import Struct

from harness_retro.findings.finding import Case
from harness_retro.transcripts.highlights import Mishap

# Sessions without the trouble that, after a change to the harness, show that the change has held.
_QUIET = 2


class StoppedSettings(Struct, frozen=True):
    sessions: int
    percent: int


class Recency:
    def __init__(self, starts: Mapping[str, str], settings: StoppedSettings) -> None:
        """`starts` are the first moments of the period's sessions, by session."""
        self._starts, self._ordered, self._settings = starts, sorted(starts.values()), settings

    def sessions_since(self, moment: str) -> int:
        return len(self._ordered) - bisect_right(self._ordered, moment)

    def has_held(self, change: str | None, last_case: str) -> bool:
        """Whether the harness was changed after the last case, and some sessions have been spared since."""
        return change is not None and change > last_case and self.sessions_since(change) >= _QUIET

    def has_stopped(self, cases: Sequence[Case] | Sequence[Mishap]) -> bool:
        """Whether so many sessions in a row would seldom be spared, if each were as likely to meet it as any other."""
        if not (hit := sorted({self._starts[it.session] for it in cases if it.session in self._starts})):
            return False
        spared = self.sessions_since(max(case.at for case in cases))
        # The first session that met it only opens the span, so it is left out of both counts.
        span = bisect_right(self._ordered, hit[-1]) - bisect_left(self._ordered, hit[0]) - 1
        chance = prod((span - taken) / (span + spared - taken) for taken in range(len(hit) - 1))
        least, percent = self._settings.sessions, self._settings.percent
        # Two or three sessions can never make the chance small, so a long quiet counts for more.
        return spared >= least and (len(hit) == 1 or 100 * chance < percent * (3 if spared >= 2 * least else 1))
