"""The last pass over the contents: every place gets its date, and every text is redacted."""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import fields, replace

from harness_retro.core.memo import key_of
from harness_retro.harness.contents import DatedText, Harness, HookifyRule, Place
from harness_retro.harness.files import USER_FOLDER, Files
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos.line_dates import DatedFiles, date_files

Dates = Mapping[str, list[str | None]]


def dates_of(files: Files, dated: dict[bytes, DatedFiles]) -> Dates:
    """For each file that was read, by its name. `dated` is what earlier runs found, and is brought up to date."""
    by_top: dict[Path, dict[str, str]] = defaultdict(dict)
    for name, path in files.opened.items():
        # A plugin's history is its author's, and says nothing of when the owner took it up.
        if not name.startswith(f"{USER_FOLDER}plugins/") and (top := _top_of(files, path)):
            by_top[top][name] = path.relative_to(top).as_posix()
    dates: dict[str, list[str | None]] = {}
    for top, inside in by_top.items():
        is_shallow, _, commit = files.disk.head(top).partition("\n")
        if commit:
            digests = {file: key_of(files.disk.content(top / file)) for file in inside.values()}
            key = os.fsencode(top)
            dated[key] = date_files(top, commit, is_shallow == "true", digests, dated.get(key))
            dates |= {name: dated[key].files[os.fsencode(file)].dates for name, file in inside.items()}
    return dates


def _top_of(files: Files, path: Path) -> Path | None:
    return next((folder for folder in path.parents if files.disk.kind(folder / ".git") != "absent"), None)


def finished(contents: Harness, dates: Dates, redact: Redactor) -> Harness:
    """Texts are found by the fields' types, so a new field is redacted too. `lines` were when they were read."""

    @cache
    def clean(text: str) -> str:
        # A file name that is not UTF-8, or an escape in JSON, leaves halves of characters that cannot be written.
        return redact(text.encode(errors="replace").decode())

    def finish(value: Any) -> Any:
        if isinstance(value, str):
            return clean(value)
        if isinstance(value, list | tuple):
            return type(value)(map(finish, value))
        if isinstance(value, Place):
            return Place(clean(value.file), value.line, date_of(dates.get(value.file, []), value.line))
        if not isinstance(value, Struct):
            return value
        changes = {name: finish(getattr(value, name)) for name in _fields_to_finish(type(value))}
        if isinstance(value, DatedText | HookifyRule):
            known = dates.get(value.place.file, [])
            changes["dates"] = [date_of(known, line) for line in range(1, len(value.lines) + 1)]
        return replace(value, **changes)

    result: Harness = finish(contents)
    return result


def date_of(dates: list[str | None], line: int) -> str | None:
    """Line 0 is the whole file."""
    if not line:
        return min(filter(None, dates), default=None)
    return dates[line - 1] if line <= len(dates) else None


@cache
def _fields_to_finish(record: type[Struct]) -> list[str]:
    """Words of our own, and moments, must stay as they are whatever an owner's pattern matches."""
    kept = ("lines", "dates", "gone", "least_client")
    return [field.name for field in fields(record) if field.name not in kept and "Literal" not in str(field.type)]
