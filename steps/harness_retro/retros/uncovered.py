"""The days before a retro's period that no retro has measured."""

from collections.abc import Mapping
from datetime import date, timedelta

from harness_retro.core.period import as_moment, local_day
from harness_retro.measures.metrics_file import MetricsFile


def first_uncovered_day(retros: Mapping[str, MetricsFile], since: str) -> str | None:
    """The day after the last that these retros, by name, have measured. None if none of them began before `since`."""
    ends = []
    for name, metrics in retros.items():
        if (period := metrics.scope.period) and period.since < since:
            # An open period reaches the retro's date, or further if it was run again later.
            last_record = as_moment(metrics.provenance.last_record)
            ends.append(period.until or max(name[:10], local_day(last_record, period.timezone) if last_record else ""))
    return days_after(max(ends), 1) if ends else None


def days_after(day: str, count: int) -> str:
    return (date.fromisoformat(day) + timedelta(days=count)).isoformat()
