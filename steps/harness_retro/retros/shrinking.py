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
    asked_for = {day: it for day, it in kept.roll.items() if _is_within(period, day, old.timezone)}
    lost = len(sessions_in(asked_for) - sessions_in(now.roll))
    if first and last:
        # A fork may share its original's digest, and an earlier release kept no roll, so the numbers count too.
        # A record before the first that was counted is of a further session.
        has_another = not kept.roll and old.start <= period.start and first_now < first
        lost = max(lost, int(kept.number(catalogue.sessions.path) or 0) + has_another - now[catalogue.sessions])
    if lost:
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
