"""A session's small files. One that cannot be read is a fault of that session alone."""

import json
import re
from pathlib import Path
from typing import TypeVar

import msgspec

from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.core.files import check_schema, read_text, write_bytes
from harness_retro.core.limits import SMALL_FILE
from harness_retro.watchdog.database import DamagedError
from harness_retro.watchdog.places import private
from harness_retro.watchdog.records import SCHEMA, Backoff, Beat, Run

_Record = TypeVar("_Record", Beat, Run)


def read_record(path: Path, kind: type[_Record]) -> _Record | None:
    try:
        value = json.loads(_text(path))
        check_schema(value.get("schema") if isinstance(value, dict) else None, SCHEMA, path.name)
        return msgspec.convert(value, kind)
    except FileNotFoundError:
        return None
    except NewerFormatError:
        raise
    except (OSError, ValueError, RecursionError, BadInputError, msgspec.ValidationError):
        raise DamagedError(f"{path.name} is damaged") from None


@private()
def write_run(path: Path, run: Run) -> None:
    write_bytes(path, msgspec.json.encode(run) + b"\n")


def read_backoff(path: Path) -> tuple[Backoff, str | None]:
    """The backoff, and what is wrong with its file, if anything. A line that is missing or no number reads as 0."""
    try:
        lines = [line.strip() for line in _text(path).split("\n")]
    except FileNotFoundError:
        return Backoff(), None
    except (OSError, BadInputError):
        return Backoff(), f"{path.name} cannot be read, and counts as 0"
    numbers = [int(line) if re.fullmatch(r"[0-9]{1,18}", line) else None for line in lines]
    odd = [place for place, line in enumerate(lines) if line and (place > 1 or numbers[place] is None)]
    fault = f"{path.name}:{odd[0] + 1} is not one of two lines of digits, and counts as 0" if odd else None
    return Backoff(*(number or 0 for number in numbers[:2])), fault


@private()
def write_backoff(path: Path, backoff: Backoff) -> None:
    write_bytes(path, f"{backoff.redelegated_at}\n{backoff.ends_at}\n".encode())


def _text(path: Path) -> str:
    # Reading a pipe would never end.
    if path.exists() and not path.is_file():
        raise BadInputError(f"{path} is not a regular file")
    return read_text(path, SMALL_FILE)
