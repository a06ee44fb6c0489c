"""The harness's commits that name a finding."""

from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from harness_retro.core.files import Json
from harness_retro.core.period import moment_of
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git
from harness_retro.retros.outline import ids_in


def commits_naming(
    ids: Collection[str], harness: Path, retros: Path, day: str, end: datetime, redact: Redactor
) -> dict[str, list[Json]]:
    """From `day` to `end`, oldest first. A commit of nothing but the retros' own files changed no harness."""
    # A day early, since the day began at another time in each zone.
    since = f"--since={date.fromisoformat(day) - timedelta(days=1)}T00:00:00Z"
    others = ("--", ".", f":(exclude,literal){retros.relative_to(harness).as_posix()}")
    log = git.ask(harness, "log", "-z", "--reverse", "-i", "--grep=RT-", "--format=%h %ct %B", since, *others)
    found: dict[str, list[Json]] = {}
    for entry in filter(None, (log or "").split("\0")):
        short, seconds, message = entry.split(" ", 2)
        if int(seconds or 0) < end.timestamp():
            at = moment_of(datetime.fromtimestamp(int(seconds or 0), UTC))
            for finding in sorted(ids_in(message).intersection(ids)):
                found.setdefault(finding, []).append(
                    {"hash": short, "at": at, "subject": redact(message).partition("\n")[0]}
                )
    return found
