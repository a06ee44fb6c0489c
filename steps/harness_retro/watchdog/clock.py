"""Time as the watchdog reads and shows it.

After the machine has slept or its clock has jumped, every session looks silent. So a *grace period* follows, in which
nothing is started or reported.
"""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from harness_retro.watchdog.records import CycleMemo

DAY = 86400
CYCLE_SECONDS = 120
# A little under one cycle, so that the next cycle is past it.
GRACE_SECONDS = CYCLE_SECONDS - 10
# A longer gap between two cycles means that the machine slept.
_LATE = 2.5 * CYCLE_SECONDS
# Seconds by which the wall clock may differ from the steady one before it counts as having jumped.
_JUMP = 60


@dataclass(frozen=True)
class Clock:
    now: float
    woke_at: float
    stall_after: int

    def is_long_ago(self, when: float) -> bool:
        """Counts only the time since the machine last woke."""
        return self.now - max(self.woke_at, 0 if self.is_ahead(when) else when) > self.stall_after

    def is_ahead(self, when: float) -> bool:
        """A time in the future is from before the clock jumped back."""
        return when > self.now + _JUMP


def read_clocks() -> tuple[float, float]:
    """The wall clock, and the steady one."""
    return time.time(), time.monotonic()


def begin_cycle(cycle_memo: CycleMemo, now: float, steady: float) -> CycleMemo:
    """Notices a gap since the last cycle, and begins a grace period for it."""
    gap = now - cycle_memo.cycle_at if cycle_memo.cycle_at else 0
    has_jumped = bool(cycle_memo.cycle_at) and abs(gap - (steady - cycle_memo.steady_at)) > _JUMP
    is_late = gap > _LATE
    # Cycles that are always far apart get one grace period, not one each.
    woke_at = now if has_jumped or (is_late and cycle_memo.was_on_time) else min(cycle_memo.woke_at, now)
    lifted_at = min(cycle_memo.lifted_at, now)
    return replace(
        cycle_memo, cycle_at=now, steady_at=steady, was_on_time=not is_late, woke_at=woke_at, lifted_at=lifted_at
    )


def is_grace(cycle_memo: CycleMemo) -> bool:
    return cycle_memo.cycle_at < cycle_memo.woke_at + GRACE_SECONDS
