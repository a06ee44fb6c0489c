"""The days that a retro covers. Moments are UTC strings of one width, so they compare as text."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from msgspec import Struct

_DAY = re.compile(r"(?:19|2\d)\d\d-\d\d-\d\d", re.ASCII)


def is_day(text: object) -> bool:
    if not isinstance(text, str) or not _DAY.fullmatch(text):
        return False
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def is_timezone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True


def as_moment(timestamp: object) -> str | None:
    """An ISO timestamp as `YYYY-MM-DDTHH:MM:SS.mmmZ`, or None if it is no timestamp."""
    if not isinstance(timestamp, str) or not _DAY.match(timestamp):
        return None
    try:
        parsed = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    if len(timestamp) == 24 and timestamp[10] == "T" and timestamp[-1] == "Z":
        return timestamp
    return moment_of(parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC))


def is_believable(when: datetime) -> bool:
    """False for a time so near the calendar's ends that a change of time zone would overflow."""
    return 1900 <= when.year < 3000


def moment_of(when: datetime) -> str:
    return when.astimezone(UTC).isoformat("T", "milliseconds")[:-6] + "Z"


def local_time(moment: str, timezone: str) -> str:
    """`YYYY-MM-DD HH:MM` on the clocks of the time zone."""
    return f"{datetime.fromisoformat(moment).astimezone(ZoneInfo(timezone)):%Y-%m-%d %H:%M}"


def local_day(moment: str, timezone: str) -> str:
    return local_time(moment, timezone)[:10]


def today(timezone: str) -> str:
    return datetime.now(ZoneInfo(timezone)).date().isoformat()


class Period(Struct, frozen=True, dict=True):
    """From the start of the day `since` to the end of the day `until`, if there is one."""

    since: str
    until: str | None
    timezone: str

    def __contains__(self, when: datetime) -> bool:
        return self.start <= when < self.end

    def __str__(self) -> str:
        days = f"from {self.since} to {self.until}" if self.until else f"since {self.since}"
        return f"{days} ({self.timezone})"

    def day_of(self, when: datetime) -> date:
        return when.astimezone(self._zone).date()

    @cached_property
    def _zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @cached_property
    def start(self) -> datetime:
        return self._midnight(date.fromisoformat(self.since))

    @cached_property
    def end(self) -> datetime:
        """The first moment after the period."""
        last_day = date.fromisoformat(self.until or "3000-12-31")
        return self._midnight(last_day + timedelta(days=1))

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self._zone).astimezone(UTC)
