"""What the period's tokens would cost at list prices."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from harness_retro.measures.details import Usage
from harness_retro.measures.metric import Measured
from harness_retro.measures.prices import Prices, priced_name
from harness_retro.measures.session import SessionCounts
from harness_retro.transcripts.notes import TurnSum

# Far less than a cent, so that a few cheap turns do not read as free.
_DECIMALS = 6


class Spending:
    def __init__(self, sessions: Sequence[SessionCounts], prices: Prices) -> None:
        # Dollars by model and session, and by session alone.
        self._parts, self._series = defaultdict[str, dict[str, float]](dict), defaultdict[str, float](float)
        self._unpriced = set[str]()
        for session in sessions:
            for model, dollars in prices.dollars_by_model(session.turns).items():
                if dollars is None:
                    self._unpriced.add(model)
                else:
                    self._parts[model][session.id] = dollars
                    self._series[session.id] += dollars
        self.usage = _usage((turns for session in sessions for turns in session.turns), prices)

    @property
    def total(self) -> Measured[float | None]:
        if self._unpriced and not self._series:
            return Measured(None)
        return Measured(round(sum(self._series.values()), _DECIMALS), self._series)

    @property
    def by_model(self) -> Measured[Mapping[str, float | None]]:
        """The dearest first, and those without a price last."""
        totals = sorted((-sum(series.values()), model) for model, series in self._parts.items())
        priced = {model: round(-total, _DECIMALS) for total, model in totals}
        return Measured({**priced, **dict.fromkeys(sorted(self._unpriced))}, parts=self._parts)


def _usage(sums: Iterable[TurnSum], prices: Prices) -> list[Usage]:
    groups = defaultdict[tuple[str, str], list[TurnSum]](list)
    for it in sums:
        groups[it.day, priced_name(it)].append(it)
    return [
        Usage(
            day,
            model,
            turns=sum([it.count for it in group]),
            input=sum([it.input for it in group]),
            output=sum([it.output for it in group]),
            cache_read=sum([it.cache_read for it in group]),
            cache_write=sum([it.cache_write for it in group]),
            dollars=prices.dollars_by_model(group).get(model),
        )
        for (day, model), group in sorted(groups.items())
    ]
