"""Finds the line that a check's `source` names, and the day on which that came in."""

import re
from collections.abc import Sequence
from pathlib import Path

from harness_retro.checks.counts import DatedCheck, Written
from harness_retro.checks.proposals import checks_in, is_same_rule
from harness_retro.core import limits
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.harness.contents import Place
from harness_retro.harness.finishing import date_of
from harness_retro.repos.line_dates import dates_in

_SOURCE = re.compile(r"(.+?)(?::(\d{1,7})(?:-\d+)?)?", re.DOTALL)


def dated_check(name: str, written: Written, folders: Sequence[Path]) -> DatedCheck:
    """`folders` are those that the source's path may start from."""
    if not (found := _SOURCE.fullmatch(str(written.get("source", "")).strip())):
        return DatedCheck(name, written)
    file, number = found[1].replace("\\", "/").removeprefix("./"), int(found[2] or 0)
    path = next((it for folder in folders if (it := _file_in(folder, file))), None)
    if not (path and (lines := _lines_of(path))):
        return DatedCheck(name, written, has_lost_source=True)
    # Lines move. Where the retro can tell which one states this rule, that one is taken.
    stating = [it.source.line for it in checks_in(file, lines, []) if it.source and is_same_rule(it.written, written)]
    if number and stating and number not in stating:
        number = min(stating, key=lambda line: abs(line - number))
    if number and not "".join(lines[number - 1 : number]).strip():
        return DatedCheck(name, written, has_lost_source=True)
    return DatedCheck(name, written, Place(file, number, date_of(dates_in(path), number)))


def _file_in(folder: Path, file: str) -> Path | None:
    try:
        path = (folder / file).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def _lines_of(path: Path) -> list[str]:
    try:
        return read_text(path, limits.SMALL_FILE).split("\n")
    except (OSError, BadInputError):
        return []
