"""What the store has on one transcript, and how that is packed."""

import re
import zlib
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.log import Log
from harness_retro.transcripts.notes import ActionNote, BriefNotes, Failure, Message, Notes
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store.logs import pack_log
from harness_retro.transcripts.tally import tally_of

# Compressing takes time, so it is done only where the notes and the log exceed this share of their transcript.
_COMPRESS_ABOVE = 0.08
_HOOK_ID_KEPT = 8
# Raise this when the same file would give another head.
_HEAD_VERSION = 2
# What a transcript held before another took its path is kept under its name and this.
_REPLACED = re.compile(r"\.replaced-\d+$")
_Unpacked = TypeVar("_Unpacked", Notes, BriefNotes)


class Bookmark(msgspec.Struct, array_like=True):
    """How far a file was read, and how."""

    offset: int
    # Zero once the file was found deleted.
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
    head_version: int = 1
    is_subagent: bool = False
    forked_from: str | None = None
    first_id: str | None = None


class Row(Struct):
    head: Head
    # None if there are no notes: the file is another project's, or has no dated record yet.
    bookmark: Bookmark | None = None
    # An earlier release read the head.
    has_old_head: bool = False

    def forget_place(self) -> None:
        """With no ctime and no inode to match, the file is read whole if it is there, or ever comes back."""
        self.head.file = self.head.file._replace(ctime_ns=0)
        if self.bookmark:
            self.bookmark.inode = 0


class Packed(NamedTuple):
    notes: bytes
    # Both are None for what release 0.1.0 stored.
    log: bytes | None
    # The ids that `show` takes, each between newlines. They are not compressed, so that SQLite can search them.
    ids: bytes | None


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
        1 if row.has_old_head else _HEAD_VERSION,
        head.is_subagent,
        head.forked_from,
        head.first_id,
    )
    # zlib adds a checksum even where it does not compress, and that is how damage is noticed.
    return zlib.compress(msgspec.msgpack.encode(about), level=0)


def unpack_row(folder: str, name: str, packed: bytes) -> Row:
    it = _decode_about(zlib.decompress(packed))
    file = TranscriptFile(folder, name, it.size, it.mtime_ns, it.ctime_ns)
    own_name = name if name.endswith(".jsonl") else _REPLACED.sub("", name)
    session, is_subagent = reader().session_of(own_name, it.session_id)
    opening = (it.cwd, it.session_id, it.starts, it.has_records, it.bad_lines, it.fault, it.forked_from, it.first_id)
    return Row(
        Head(file, session, is_subagent or it.is_subagent, *opening), it.bookmark, it.head_version < _HEAD_VERSION
    )


def replaced_name(name: str, number: int) -> str:
    return f"{name}.replaced-{number}"


def pack(notes: Notes, log: Log, transcript_size: int) -> Packed:
    notes.tally, notes.has_subjects = tally_of(notes, log), True
    packed_log = pack_log(log)
    ids, data = "\n".join(["", *ids_in(notes, log), ""]).encode(), msgspec.msgpack.encode(notes)
    is_large = len(data) + len(packed_log) + len(ids) > _COMPRESS_ABOVE * transcript_size
    return Packed(zlib.compress(data, level=int(is_large)), packed_log, ids)


def ids_in(notes: Notes, log: Log) -> list[str]:
    """Of a hook's run only the beginning, since runs are many. That finds the file, and its log has the rest."""
    records = [entry.id for entry in notes.story if isinstance(entry, Message | Failure)]
    records += [entry.call.id for entry in notes.story if isinstance(entry, Failure) and not entry.call.tool]
    records += [it.launch.agent for it in log.calls if it.launch and it.launch.agent]
    return [*records, *[call.id for call in notes.calls], *{run.id[:_HOOK_ID_KEPT]: None for run in log.hooks}]


def beginnings_of(identity: str) -> set[str]:
    """What to look for among `ids_in`, whatever kind of thing the id names."""
    return {identity, identity[:_HOOK_ID_KEPT] + "\n"}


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
