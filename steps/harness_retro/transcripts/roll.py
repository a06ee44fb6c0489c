"""Which sessions a period had, in a form that may be committed: it tells one from another and names none."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from harness_retro.core.period import local_day

# For each day, a short digest of each session that began or ended on it, with spaces between.
Roll = dict[str, str]


def roll_of(sessions: Iterable[tuple[str, str, str]], timezone: str) -> Roll:
    """From each session's id, and its first and last moment in the period."""
    digests = defaultdict[str, set[str]](set)
    for session, *moments in sessions:
        digest = hashlib.sha256(session.encode(errors="backslashreplace")).hexdigest()[:8]
        for moment in moments:
            digests[local_day(moment, timezone)].add(digest)
    return {day: " ".join(sorted(digests[day])) for day in sorted(digests)}


def sessions_in(roll: Roll) -> set[str]:
    return {digest for digests in roll.values() for digest in digests.split()}
