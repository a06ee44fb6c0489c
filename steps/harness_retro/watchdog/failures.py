"""What a failed turn means. The kind goes by the client's error code, and the text only refines it.

The hook imports this, so it needs the standard library alone.
"""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

if TYPE_CHECKING:
    from harness_retro.watchdog.records import FailureFields

# No reset lies further ahead than a month's.
LONGEST_LIMIT = 32 * 86400
# A reset this many seconds ago is still today's: the text drops the seconds, and a refusal may arrive late.
_JUST_PASSED = 600
_NEEDS_THE_OWNER = ("authentication_failed", "billing_error", "oauth_org_not_allowed")

_NO_QUOTA = re.compile(r"temporarily limiting|not your usage limit", re.IGNORECASE)
_QUOTA = re.compile(r"(?<!rate[ _-])limit|usage|quota", re.IGNORECASE)
_SPENT = re.compile(r"spend(?:ing)? (?:limit|cap)|credit balance", re.IGNORECASE)
_EPOCH = re.compile(r"\|\s*([0-9]{10})\b")
_LEAD = re.compile(r"reset|renew|again|until|\bback\b", re.IGNORECASE)
_SPAN = re.compile(r"\bin ((?:\d{1,4} ?(?:days?|d|hours?|hrs?|h|minutes?|mins?|m)(?![a-z])(?:,| |and)*)+)")
_CLOCK = re.compile(r"\b(1[0-2]|0?[1-9])(?::([0-5]\d))?\s?([ap])\.?m\b|\b([01]?\d|2[0-3]):([0-5]\d)\b")
_ZONE = re.compile(r"\(([\w+/-]{2,40})\)|\b(UTC|GMT)\b")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_DATE = re.compile(rf"\b{_MONTH} (\d\d?)(?!\d|:|\s?[ap]m)|\b(\d\d?) {_MONTH}|\b\d{{4}}-(\d\d)-(\d\d)\b")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})(?:[a-z]*day|s|rs)?\b")


def read_failure(error: str, text: str, at: float) -> "FailureFields":
    """`error` is the client's code, `text` its last message, and `at` the time of both."""
    error = error if re.fullmatch(r"[a-z_]{1,30}", error) else "unknown"
    kind, resets_at = "fatal" if error in _NEEDS_THE_OWNER else "passing", 0.0
    says_quota = bool(_QUOTA.search(text))
    if (error == "rate_limit" or says_quota) and not _NO_QUOTA.search(text):
        if resets_at := reset_time(text, at):
            kind = "limit"
        elif _SPENT.search(text):
            kind, error = "fatal", "spend_limit"
        elif error == "rate_limit" and says_quota:
            kind = "limit"
    return {"at": at, "error": error, "kind": kind, "resets_at": resets_at, "family": ""}


def reset_time(text: str, at: float) -> float:
    """When the limit ends, by a text written at `at`; 0 if it does not say. The default zone is the machine's."""
    if epoch := _EPOCH.search(text):
        moments = [float(epoch[1])]
    elif lead := _LEAD.search(text):
        moments = list(_moments(text[lead.start() :], at))
    else:
        return 0
    return min((moment for moment in moments if at - _JUST_PASSED <= moment <= at + LONGEST_LIMIT), default=0)


def _moments(text: str, at: float) -> Iterator[float]:
    words = " ".join(text.lower().split())
    if span := _SPAN.search(words):
        units = {"d": 86400, "h": 3600, "m": 60}
        yield at + sum(int(number) * units[unit] for number, unit in re.findall(r"(\d+) ?([dhm])", span[1]))
        return
    clock = _CLOCK.search(words)
    try:
        zone = _zone(text)
    except (KeyError, ValueError, OSError):
        return
    if clock or _DATE.search(words):
        for day in _days(words, datetime.fromtimestamp(at, UTC).astimezone(zone).date()):
            # When the clocks go back an hour comes twice, and only the second is surely past the reset.
            yield max(datetime.combine(day, _time(clock).replace(fold=fold), zone).timestamp() for fold in (0, 1))


def _zone(text: str) -> tzinfo | None:
    found = _ZONE.search(text)
    return ZoneInfo(found[1] or found[2]) if found else None


def _time(clock: re.Match[str] | None) -> time:
    if clock and clock[3]:
        return time(int(clock[1]) % 12 + 12 * (clock[3] == "p"), int(clock[2] or 0))
    return time(int(clock[4]), int(clock[5])) if clock else time()


def _days(words: str, today: date) -> list[date]:
    days = [today + timedelta(days=ahead) for ahead in range(-1, 33)]
    if named := _DATE.search(words):
        month = int(named[5]) if named[5] else _MONTHS.index(named[1] or named[4]) + 1
        return [day for day in days if (day.month, day.day) == (month, int(named[2] or named[3] or named[6]))]
    if weekday := _WEEKDAY.search(words):
        return [day for day in days if day.weekday() == _WEEKDAYS.index(weekday[1])]
    return days[2:3] if "tomorrow" in words else days[:3]
