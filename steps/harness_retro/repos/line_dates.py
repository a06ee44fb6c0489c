"""When each line of a file came in, by `git blame`."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

from harness_retro.core.period import moment_of
from harness_retro.repos import git

_ENTRY = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(.*?)^filename ", re.MULTILINE | re.DOTALL)
# Up to the year 2286. A commit may claim any time.
_AUTHOR_TIME = re.compile(r"^author-time (\d{1,10})$", re.MULTILINE)


class DatedFile(Struct, frozen=True, array_like=True):
    # Of the content that was dated.
    digest: bytes
    # For each line. Empty if git does not track the file.
    dates: list[str | None]


class DatedFiles(Struct, frozen=True):
    commit: str
    is_shallow: bool
    # By the path from the repository's top.
    files: dict[bytes, DatedFile]


def date_files(
    top: Path, commit: str, is_shallow: bool, digests: Mapping[str, bytes], earlier: DatedFiles | None
) -> DatedFiles:
    """A file keeps its earlier dates if its content is the same and no commit has touched it since."""
    from concurrent.futures import ThreadPoolExecutor

    known = _still_true(top, commit, earlier) if earlier and earlier.is_shallow == is_shallow else {}

    def dated(file: str) -> DatedFile:
        kept = known.get(os.fsencode(file))
        if kept and kept.digest == digests[file]:
            return kept
        return DatedFile(digests[file], _blame(top, file, is_shallow))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        files = dict(zip(map(os.fsencode, digests), pool.map(dated, digests), strict=True))
    return DatedFiles(commit, is_shallow, files)


def dates_in(path: Path) -> list[str | None]:
    """For each line of one file. Empty if git does not track it."""
    is_shallow = git.ask(path.parent, "rev-parse", "--is-shallow-repository") or ""
    return _blame(path.parent, path.name, is_shallow.strip() == "true")


def _still_true(top: Path, commit: str, earlier: DatedFiles) -> dict[bytes, DatedFile]:
    if earlier.commit == commit:
        return earlier.files
    between = ("--end-of-options", f"{earlier.commit}...{commit}", "--")
    touched = git.ask(top, "log", "--format=", "--name-only", "--no-renames", "-c", "-z", *between)
    if touched is None:
        return {}
    names = set(map(os.fsencode, touched.split("\0")))
    return {name: file for name, file in earlier.files.items() if name not in names}


def _blame(top: Path, file: str, is_shallow: bool) -> list[str | None]:
    """The author's time is taken, because a rebase keeps it. A line that was only indented or moved keeps its date."""
    # The oldest commit of a shallow clone seems to have brought every older line in. Git calls it a boundary.
    setting = f"blame.showRoot={not is_shallow}"
    output = git.ask(top, "-c", setting, "blame", "--incremental", "--no-textconv", "-w", "-M", "--", file) or ""
    by_commit: dict[str, str | None] = {}
    by_line: dict[int, str | None] = {}
    for commit, first, count, about in _ENTRY.findall(output):
        if commit not in by_commit:
            # Lines that are not committed yet have a commit of zeros.
            is_known = commit.strip("0") and "\nboundary\n" not in about
            by_commit[commit] = moment_at(time[1]) if is_known and (time := _AUTHOR_TIME.search(about)) else None
        by_line |= dict.fromkeys(range(int(first), int(first) + int(count)), by_commit[commit])
    return [by_line[line] for line in sorted(by_line)]


def moment_at(epoch_seconds: str) -> str:
    return moment_of(datetime.fromtimestamp(int(epoch_seconds[:10]), UTC))
