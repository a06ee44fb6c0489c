"""A transcript file: its entry in a listing, and what its first records say."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from harness_retro.core.files import read_json, write_bytes


class TranscriptFile(NamedTuple):
    """A file as it was when listed. Reading stops at `size`, so later growth waits for the next run."""

    # One of the folders in which the client keeps a project's transcripts, and the file's path from there.
    folder: str
    name: str
    size: int
    mtime_ns: int
    # Catches a rewrite that kept the size and put the mtime back, and a change of permissions.
    ctime_ns: int

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"


class Head(Struct):
    """What the first records of a file say: enough to tell whose it is, without reading the rest."""

    file: TranscriptFile
    # The session that the file belongs to. A subagent's file, like any other that only adds to a session, is none.
    session: str
    is_subagent: bool
    # The first working folder, session id and moment that its records name.
    cwd: str | None = None
    # Another than `session` if the file opens with records that were copied from that session.
    session_id: str | None = None
    starts: str | None = None
    has_records: bool = False
    bad_lines: int = 0
    # Why the file cannot be read as a transcript.
    fault: str | None = None
    # The session that its first record was copied from under a new id.
    forked_from: str | None = None
    # The first id that its records have. None also if an earlier release read the head.
    first_id: str | None = None

    @property
    def parent(self) -> str | None:
        """The session whose records it opens with, if that is another."""
        return self.forked_from or (self.session_id if self.session_id != self.session else None)

    def opens_like(self, other: "Head") -> bool:
        return (self.cwd, self.session_id, self.starts) == (other.cwd, other.session_id, other.starts)


def write_listing(path: Path, files: Sequence[TranscriptFile]) -> None:
    # `json`, because orjson and msgspec refuse a file name that is not valid text.
    write_bytes(path, json.dumps(files).encode(), is_durable=False)


def read_listing(path: Path) -> list[TranscriptFile]:
    return [TranscriptFile(*file) for file in read_json(path)]
