"""The usage limits that sessions have met, and whom they hold: all sessions, or those of one family of models."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness_retro.watchdog.failures import LONGEST_LIMIT
from harness_retro.watchdog.records import CycleMemo, Seen

# In place of a family, for a limit on the whole account.
_ALL_MODELS = ""


def with_limits_met(cycle_memo: CycleMemo, sessions: Sequence[Seen], now: float) -> CycleMemo:
    """The latest reset that any session was told of counts for the others too."""
    failures = [seen.beat.failure for seen in sessions if seen.beat and seen.beat.failure]
    told = [(it.family, it.resets_at) for it in failures if it.resets_at and it.at > cycle_memo.lifted_at]
    # Sorted, so that the latest of each family stays. One that is out of reach is from before a clock jump.
    latest = {
        family: ends for family, ends in sorted([*_limits(cycle_memo).items(), *told]) if ends <= now + LONGEST_LIMIT
    }
    return replace(cycle_memo, limit_ends=latest.pop(_ALL_MODELS, 0), family_limits=latest)


def limits_in_force(cycle_memo: CycleMemo, now: float) -> dict[str, float]:
    """When each ends, by its family. That of the whole account has the empty name."""
    return {family: ends for family, ends in _limits(cycle_memo).items() if ends > now}


def limit_on(seen: Seen, cycle_memo: CycleMemo) -> tuple[float, str]:
    """The end and the name of the last limit that holds the session. One of unknown model is given a try."""
    met = seen.beat.failure.family if seen.beat and seen.beat.failure else _ALL_MODELS
    ends, family = max(
        (ends, family) for family, ends in _limits(cycle_memo).items() if family in seen.model.lower() or family == met
    )
    return ends, limit_name(family)


def limit_name(family: str) -> str:
    return f"{family.capitalize()} limit" if family else "usage limit"


def _limits(cycle_memo: CycleMemo) -> dict[str, float]:
    return {_ALL_MODELS: cycle_memo.limit_ends, **cycle_memo.family_limits}
