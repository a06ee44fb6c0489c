"""A transcript file as a stream of JSON records."""

import codecs
import json
from collections.abc import Iterator
from enum import Enum
from typing import Any

import orjson

from harness_retro.core.files import Json
from harness_retro.transcripts.folders import TranscriptFile


class NoRecord(Enum):
    BROKEN = "not JSON"
    NOTHING = "blank, unfinished, or JSON that is no object"


def read_lines(file: TranscriptFile) -> Iterator[tuple[int, Json | NoRecord]]:
    """Each line's size in bytes and its record."""
    left = file.size
    with file.path.open("rb", buffering=1 << 18) as stream:
        while left > 0 and (line := stream.readline(left)):
            left -= len(line)
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                value = _parse_leniently(line)
            yield len(line), value if isinstance(value, dict | NoRecord) else NoRecord.NOTHING


def _parse_leniently(line: bytes) -> Any:
    """orjson refuses lone surrogates, NaN and a byte order mark. The client writes the first; json takes all."""
    try:
        text = json.dumps(json.loads(line), ensure_ascii=False)
        # Whole numbers past 64 bits become floats, as they do in orjson, which could not write them again.
        return json.loads(text.encode(errors="replace"), parse_int=lambda n: int(n) if len(n) < 19 else float(n))
    except (ValueError, RecursionError):
        content = line.removeprefix(codecs.BOM_UTF8).strip()
        is_being_written = content.startswith(b"{") and not line.endswith(b"\n")
        return NoRecord.NOTHING if not content or is_being_written else NoRecord.BROKEN
