"""A transcript file as a stream of records."""

import codecs
from collections.abc import Iterable, Iterator
from enum import Enum
from io import BytesIO
from itertools import chain, filterfalse
from typing import BinaryIO, TypeVar, cast

import msgspec

from harness_retro.transcripts.claude import lenient
from harness_retro.transcripts.claude.records import Content, Record, text_of

LINE_LIMIT = 64 << 20
_BATCH_BYTES = 8 << 10
_Part = TypeVar("_Part")
_decode_record = msgspec.json.Decoder(Record).decode
_decode_content = msgspec.json.Decoder(Content).decode


class NoRecord(Enum):
    BROKEN = "not JSON, too long or too deep"
    NOTHING = "blank, or JSON that is no object"


def read_lines(stream: BinaryIO, left: int) -> Iterator[tuple[int, Record | NoRecord]]:
    """The size and record of each line in the next `left` bytes. A record still being written is left unread."""
    return chain.from_iterable(_batches(stream, left)) if left <= LINE_LIMIT else read_one_by_one(stream, left)


def _batches(stream: BinaryIO, left: int) -> Iterator[Iterable[tuple[int, Record | NoRecord]]]:
    """The quick way, where no line can be too long: a batch is decoded in one call, and line by line if that fails."""
    while left > 0 and (lines := stream.readlines(min(left, _BATCH_BYTES))):
        sizes = list(map(len, lines))
        size = sum(sizes)
        try:
            for line in filterfalse(bytes.isascii, lines):
                line.decode()
            records = list(map(_decode_record, lines))
        except (ValueError, RecursionError):
            records = []
        is_sound = records and size <= left
        yield (
            zip(sizes, records, strict=True) if is_sound else read_one_by_one(BytesIO(b"".join(lines)), min(size, left))
        )
        # A line without a newline was the last one, even if the file has grown since.
        left = left - size if lines[-1].endswith(b"\n") else 0


def read_one_by_one(stream: BinaryIO, left: int) -> Iterator[tuple[int, Record | NoRecord]]:
    while left > 0 and (line := stream.readline(left if left <= LINE_LIMIT else LINE_LIMIT + 1)):
        size = len(line)
        record: Record | NoRecord | None
        if size > LINE_LIMIT:
            size, record = size + _skip_rest(stream, line, left - size), NoRecord.BROKEN
        else:
            try:
                if not line.isascii():
                    # msgspec checks the encoding only of the fields that it builds.
                    line.decode()
                record = _decode_record(line)
            except (ValueError, RecursionError):
                if (record := _second_try(line)) is None:
                    return
        left -= size
        yield size, record


def _skip_rest(stream: BinaryIO, piece: bytes, left: int) -> int:
    skipped = 0
    while not piece.endswith(b"\n") and (piece := stream.readline(min(left - skipped, 1 << 20))):
        skipped += len(piece)
    return skipped


def _second_try(line: bytes) -> Record | NoRecord | None:
    """For a line that the strict decoder refused. None if it is a record that is still being written."""
    try:
        record: Record | None = lenient.decode(line, Record)
    except (ValueError, RecursionError):
        content = line.removeprefix(codecs.BOM_UTF8).strip()
        if content.startswith(b"{") and not line.endswith(b"\n"):
            return None
        return NoRecord.BROKEN if content else NoRecord.NOTHING
    return NoRecord.NOTHING if record is None else record


def part_of(raw: msgspec.Raw, kind: type[_Part]) -> _Part | None:
    """A field that was left undecoded. None if it is not of that kind."""
    try:
        return msgspec.json.decode(raw, type=kind)
    except (ValueError, RecursionError):
        return cast(_Part | None, lenient.decode(bytes(raw), kind))


def output_text(output: msgspec.Raw) -> str:
    try:
        return text_of(_decode_content(output))
    except ValueError:
        return text_of(lenient.decode(bytes(output), Content) or "")
