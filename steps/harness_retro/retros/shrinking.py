"""Tells when a run sees less than a kept metrics file counted: on another machine, or with a folder left out."""

from datetime import datetime

from harness_retro.core.period import Period, as_moment, is_day, local_time
from harness_retro.core.text import counted
from harness_retro.measures import catalogue
from harness_retro.measures.metrics_file import MetricsFile
from harness_retro.transcripts.roll import sessions_in


def what_is_lost(kept: MetricsFile, now: MetricsFile) -> str | None:
    """What `kept` counts and `now` lacks, in words. Days that `now` leaves out were not asked for, and are no loss."""
    old, period = kept.scope.period, now.scope.period
    if old is None or period is None:
        return None
    first, last = (_if_in(period, it) for it in (kept.provenance.first_record, kept.provenance.last_record))
    first_now, last_now = now.provenance.first_record or "", now.provenance.last_record or ""
    lost = 0
    if kept.roll:
        asked_for = {day: it for day, it in kept.roll.items() if _is_within(period, day, old.timezone)}
        lost = len(sessions_in(asked_for) - sessions_in(now.roll))
    elif first and last:
        # An earlier release kept only the number of sessions. A record before its first is of a further one.
        has_another = old.start <= period.start and first_now < first
        lost = int(kept.number(catalogue.sessions.path) or 0) + has_another - now[catalogue.sessions]
    if lost > 0:
        return counted(lost, "session")
    # An old copy of the transcripts may have every session, but not all of it.
    if first and first < first_now:
        return f"records from {local_time(first, period.timezone)} on"
    if last and last > last_now:
        return f"records up to {local_time(last, period.timezone)}"
    return None


def _is_within(period: Period, day: str, timezone: str) -> bool:
    whole_day = Period(day, day, timezone)
    return is_day(day) and period.start <= whole_day.start and whole_day.end <= period.end


def _if_in(period: Period, timestamp: str | None) -> str | None:
    moment = as_moment(timestamp)
    return moment if moment and datetime.fromisoformat(moment) in period else None
