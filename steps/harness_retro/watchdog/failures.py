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
# By the client's codes, in plain words. `spend_limit` is ours.
_NEEDS_THE_OWNER = {
    "authentication_failed": "the sign-in failed",
    "cloud_credential_error": "the cloud provider's credentials failed",
    "oauth_org_not_allowed": "the organisation does not allow this sign-in",
    "account_on_hold": "the account is on hold",
    "billing_error": "a billing problem",
    "spend_limit": "a budget or the credits ran out",
    "model_not_found": "its model is not available",
}
_MAY_PASS = {
    "overloaded": "the API was overloaded",
    "server_error": "the API had a server error",
    "rate_limit": "the API asked to slow down",
    "invalid_request": "the API refused the request",
    "max_output_tokens": "the answer grew too long",
    "spend_limit_unavailable": "the gateway could not check the spend limit",
}

# These pass by themselves, though their codes or words are those of trouble that does not.
_UNCHECKED_SPEND = re.compile(r"spend limit unavailable", re.IGNORECASE)
_PASSES = re.compile(r"temporarily limiting|not your usage limit|another claude code process", re.IGNORECASE)
_QUOTA = re.compile(r"(?<!rate[ _-])limit|usage|quota", re.IGNORECASE)
_SPENT = re.compile(
    r"spend(?:ing)? (?:limit|cap)|credit balance|usage credits|add funds|individual usage limit|limit is set to",
    re.IGNORECASE,
)
# An admin has to raise a shared budget, unless the text says that the plan's own window opens again first.
_BUDGET = re.compile(r"(?:team|group|shared|pooled)\S* budget|budget (?:has been |is )?exceeded", re.IGNORECASE)
_PLAN_RESETS = re.compile(r"limit resets", re.IGNORECASE)
_FAMILY = re.compile(r"\b(opus|sonnet|haiku|fable|mythos)(?: [\d.]+| weekly| usage){0,3} limit", re.IGNORECASE)
_EPOCH = re.compile(r"\|\s*([0-9]{10})\b")
_LEAD = re.compile(r"reset|renew|again|regain|until|\bback\b", re.IGNORECASE)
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
    kind, error, resets_at = _judged(error, text, at)
    family = found[1].lower() if kind == "limit" and (found := _FAMILY.search(text)) else ""
    return {"at": at, "error": error, "kind": kind, "resets_at": resets_at, "family": family}


def _judged(error: str, text: str, at: float) -> tuple[str, str, float]:
    """The kind, the code and the time of the reset."""
    if _UNCHECKED_SPEND.search(text):
        return "passing", "spend_limit_unavailable", 0
    if _PASSES.search(text):
        return "passing", error, 0
    is_budget, says_quota = bool(_BUDGET.search(text)), bool(_QUOTA.search(text))
    may_reset = _PLAN_RESETS.search(text) if is_budget else error == "rate_limit" or says_quota
    if may_reset and (resets_at := reset_time(text, at)):
        return "limit", error, resets_at
    if is_budget or _SPENT.search(text):
        return "fatal", "spend_limit", 0
    if error == "rate_limit" and says_quota:
        return "limit", error, 0
    return "fatal" if error in _NEEDS_THE_OWNER else "passing", error, 0


def in_plain_words(error: str, is_fatal: bool) -> str:
    return f"{(_NEEDS_THE_OWNER if is_fatal else _MAY_PASS).get(error, 'an API error')} ({error})"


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
    if not found:
        # A date with no time is a gateway's, whose caps reset at midnight UTC.
        return None if _CLOCK.search(text.lower()) else UTC
    return ZoneInfo(found[1] or found[2])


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
