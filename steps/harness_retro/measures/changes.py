"""Whether a metric changed between two periods by more than chance explains. docs/architecture.md has the method."""

import math
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core.period import as_moment
from harness_retro.measures import catalogue
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.check_figures import unit_of_check
from harness_retro.measures.fingerprints import fingerprint_at
from harness_retro.measures.metric import Per
from harness_retro.measures.metrics_file import MetricsFile, Number

# Why nothing can be said of a change.
Lack = Literal[
    "not-measured",
    "counted-differently",
    "overlap",
    "no-rate",
    "few-sessions",
    "few-events",
    "no-variation",
    "unlabelled",
]

# For 1 to 4 degrees of freedom, where the series below is too far off.
_SMALL_T = (12.706, 4.303, 3.182, 2.776)
# Fisher's expansion of the same quantile in powers of 1 / degrees of freedom.
_T_SERIES = (1.95996, 2.37227, 2.82250, 2.55585, 1.58953)


class VerdictSettings(Struct, frozen=True):
    sessions: int
    events: int
    least_percent: int
    unlabelled_percent: int


class Reading(Struct, frozen=True):
    """A metric in one period."""

    # A rate, if the metric is compared per something.
    value: Number | None
    count: Number | None = None
    # How many of that something the period had, and in how many sessions.
    size: int = 0
    sessions: int = 0
    dispersion: float | None = None


class Change(Struct, frozen=True):
    path: str
    per: Per | None
    before: Reading
    now: Reading
    # The difference divided by the largest that chance would give. Beyond 1, either way, the change is clear.
    strength: float = 0
    lack: Lack | None = None

    @property
    def is_clear(self) -> bool:
        return abs(self.strength) > 1


def was_counted_differently(now: MetricsFile, previous: MetricsFile, path: str) -> bool:
    """A file with no fingerprints gets no mark: nothing is known about it."""
    ours, theirs = fingerprint_at(now.counting, path), fingerprint_at(previous.counting, path)
    return None not in (ours, theirs) and ours != theirs


def reading(file: MetricsFile, path: str, per: Per | None) -> Reading:
    metric, value = CATALOGUE.find(path), _value(file, path)
    if metric is None or per is None:
        return Reading(value)
    _, size = unit_of_check(path, per, file.variation)
    if value is None or not size.total or value < 0:
        return Reading(None, None if metric.unit == "share" else value)
    count = round(value * size.total) if metric.unit == "share" else value
    return Reading(count / size.total, count, size.total, size.sessions, file.variation.dispersion.get(path))


def _value(file: MetricsFile, path: str) -> float | None:
    """As in the file, but zero where being absent means that it never happened."""
    value, metric = file.number(path), CATALOGUE.find(path)
    if value is not None or metric is None:
        return value
    # A finding's key or a check, though, is absent when no retro was following it, whatever happened.
    if (
        path != metric.path
        and metric not in (catalogue.repeats, catalogue.checks)
        and file.parts(metric.path) is not None
    ):
        return None if path[len(metric.path) + 1 :] in file.unmeasured_parts(metric.path) else 0
    return 0 if metric.needs_labels and file.number(catalogue.candidates.path) == 0 else None


def change_of(earlier: MetricsFile, later: MetricsFile, path: str, per: Per | None, least: VerdictSettings) -> Change:
    metric, shown_per = CATALOGUE.find(path), unit_of_check(path, per, later.variation)[0]
    change = Change(path, shown_per, reading(earlier, path, per), reading(later, path, per))
    before, now = change.before.value, change.now.value
    if metric is None or before is None or now is None:
        has_had_no_chance = shown_per == "chance" and None not in (change.before.count, change.now.count)
        return replace(change, lack="few-events" if has_had_no_chance else "not-measured")
    if was_counted_differently(later, earlier, path):
        return replace(change, lack="counted-differently")
    least_difference = max(before, now) * least.least_percent / 100
    # A finding about the harness's files counts its faults as they stand.
    if metric.is_snapshot or (metric is catalogue.repeats and per is None):
        return replace(change, strength=(now - before) / (least_difference or 1))
    if _overlap(earlier, later):
        return replace(change, lack="overlap")
    if metric is catalogue.median_start_context:
        return _of_medians(change, (earlier, later), now - before, least_difference, least)
    if per is None:
        return replace(change, lack="no-rate")
    change = _of_rates(change, now - before, least)
    if metric.needs_labels:
        # Missing labels make a count too low. They can fake a difference only from the lower side, or hide any.
        suspect = [earlier, later] if not change.is_clear else [earlier] if before < now else [later]
        if any(_lacks_labels(file, least) for file in suspect):
            return replace(change, strength=0, lack="unlabelled")
    return change


def _overlap(earlier: MetricsFile, later: MetricsFile) -> bool:
    """Whether the later period takes in over half of the earlier. A shared day is usual, and harmless."""
    old, new = earlier.provenance, later.provenance
    moments = list(map(as_moment, (old.first_record, old.last_record, new.first_record)))
    if None in moments:
        return False
    start, end, next_start = map(datetime.fromisoformat, filter(None, moments))
    return next_start <= start + (end - start) / 2


def _lacks_labels(file: MetricsFile, least: VerdictSettings) -> bool:
    candidates = file.number(catalogue.candidates.path) or 0
    return 100 * (file.variation.unlabelled or 0) > least.unlabelled_percent * candidates


def _of_rates(change: Change, difference: float, least: VerdictSettings) -> Change:
    """A score test for two counts whose variance is their dispersion times their mean."""
    both = (change.before, change.now)
    sessions = min(it.sessions for it in both)
    if sessions < max(least.sessions, 2):
        return replace(change, lack="few-sessions")
    if any(it.count and not it.dispersion for it in both):
        return replace(change, lack="no-variation")
    # A period with no events says nothing of how they cluster, so it borrows the other's dispersion.
    grain = CATALOGUE.grain_at(change.path)
    largest = max(it.dispersion or grain for it in both)
    pooled = sum(it.count or 0 for it in both) / sum(it.size for it in both)
    independent = [it.size / max(it.dispersion or largest, grain) for it in both]
    if pooled * min(independent) < max(least.events, 1):
        return replace(change, lack="few-events")
    error = math.sqrt(pooled * sum(1 / size for size in independent))
    return replace(change, strength=difference / (critical_t(sessions) * error))


def _of_medians(
    change: Change,
    files: tuple[MetricsFile, MetricsFile],
    difference: float,
    least_difference: float,
    least: VerdictSettings,
) -> Change:
    spreads = [file.variation.start_context for file in files]
    if (sessions := min(it.sessions for it in spreads)) < max(least.sessions, 2):
        return replace(change, lack="few-sessions")
    by_chance = critical_t(sessions) * math.hypot(*(it.error or 0 for it in spreads))
    return replace(change, strength=difference / max(by_chance, least_difference, 1))


def critical_t(sessions: int) -> float:
    """Student's t that chance passes in 5% of cases, up or down, with two or more sessions."""
    if (freedom := sessions - 1) <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    return math.fsum(term / freedom**power for power, term in enumerate(_T_SERIES))
