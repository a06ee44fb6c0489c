"""What the store has on one transcript, and how that is packed."""

import zlib
from typing import TypeVar

import msgspec
from msgspec import Struct

from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.notes import ActionNote, BriefNotes, Notes
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.tally import tally_of

# Compressing takes time, so it is done only where the notes exceed this share of their transcript's size.
_COMPRESS_ABOVE = 0.08
_Unpacked = TypeVar("_Unpacked", Notes, BriefNotes)


class Bookmark(msgspec.Struct, array_like=True):
    """How far a file was read, and how."""

    offset: int
    inode: int
    # Of samples of the bytes before the offset.
    checksum: int
    # The digest of the recipe that the notes were taken with.
    recipe: str
    last_record: str


class _About(msgspec.Struct, array_like=True):
    """A row as it is stored, less the file's path. Add a field only at the end, with a default."""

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
_decode_brief = msgspec.msgpack.Decoder(BriefNotes).decode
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
    session, is_subagent = reader().session_of(name, it.session_id)
    head = Head(file, session, is_subagent, it.cwd, it.session_id, it.starts, it.has_records, it.bad_lines, it.fault)
    return Row(head, it.bookmark)


def pack_notes(notes: Notes, transcript_size: int) -> bytes:
    notes.tally, notes.has_subjects = tally_of(notes), True
    data = msgspec.msgpack.encode(notes)
    return zlib.compress(data, level=int(len(data) > _COMPRESS_ABOVE * transcript_size))


def unpack_notes(packed: bytes) -> Notes:
    return _with_subjects(_decode_notes(zlib.decompress(packed)))


def unpack_brief(packed: bytes) -> BriefNotes:
    return _with_subjects(_decode_brief(zlib.decompress(packed)))


def _with_subjects(notes: _Unpacked) -> _Unpacked:
    """Release 0.1.0 stored an action as the one text `Bash: git push`, in the place that is now the tool's."""
    if not notes.has_subjects:
        for entry in notes.story:
            if isinstance(entry, ActionNote):
                tool, _, subject = entry.tool.partition(": ")
                if subject:
                    entry.tool, entry.subject = tool, subject
    return notes
