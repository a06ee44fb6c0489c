"""What the store has on one transcript, and how that is packed."""

import zlib

import msgspec
from msgspec import Struct

from harness_retro.transcripts.folders import TranscriptFile
from harness_retro.transcripts.heads import Head
from harness_retro.transcripts.notes import Brief, Notes
from harness_retro.transcripts.tally import tally_of

# Notes are compressed only when they are a larger part of their transcript than this, because it takes time.
_COMPRESS_ABOVE = 0.08


class Bookmark(msgspec.Struct, array_like=True):
    """How far a file was read, and how."""

    offset: int
    inode: int
    # Of samples of the bytes before the offset.
    checksum: int
    # The code and the owner's secret patterns that the notes were taken with.
    recipe: str
    last_record: str


class _About(msgspec.Struct, array_like=True):
    size: int
    mtime_ns: int
    ctime_ns: int
    cwd: str | None
    session_id: str | None
    starts: str | None
    has_records: bool
    bad_lines: int
    bookmark: Bookmark | None
    fault: str | None = None


class Row(Struct):
    head: Head
    # None if there are no notes: the file is another project's, or has no dated record yet.
    bookmark: Bookmark | None = None


_decode_about = msgspec.msgpack.Decoder(_About).decode
_decode_brief = msgspec.msgpack.Decoder(Brief).decode
_decode_notes = msgspec.msgpack.Decoder(Notes).decode


def pack_row(row: Row) -> bytes:
    head, file = row.head, row.head.file
    about = _About(
        file.size,
        file.mtime_ns,
        file.ctime_ns,
        head.cwd,
        head.session_id,
        head.starts,
        head.has_records,
        head.bad_lines,
        row.bookmark,
        head.fault,
    )
    # zlib adds a checksum even where it does not compress, and that is how damage is noticed.
    return zlib.compress(msgspec.msgpack.encode(about), level=0)


def unpack_row(folder: str, name: str, packed: bytes) -> Row:
    it = _decode_about(zlib.decompress(packed))
    file = TranscriptFile(folder, name, it.size, it.mtime_ns, it.ctime_ns)
    return Row(Head(file, it.cwd, it.session_id, it.starts, it.has_records, it.bad_lines, it.fault), it.bookmark)


def pack_notes(notes: Notes, transcript_size: int) -> bytes:
    notes.tally = tally_of(notes)
    data = msgspec.msgpack.encode(notes)
    return zlib.compress(data, level=int(len(data) > _COMPRESS_ABOVE * transcript_size))


def unpack_notes(packed: bytes) -> Notes:
    return _decode_notes(zlib.decompress(packed))


def unpack_brief(packed: bytes) -> Brief:
    return _decode_brief(zlib.decompress(packed))
