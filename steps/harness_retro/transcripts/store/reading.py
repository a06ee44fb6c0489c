"""Reads one transcript into redacted notes, going on from the earlier ones if the file has only grown."""

import hashlib
import json
import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import BinaryIO

from msgspec import Struct

from harness_retro.core.files import read_at
from harness_retro.core.period import moment_of
from harness_retro.core.system import inode_of
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.log import Log
from harness_retro.transcripts.notes import Notes
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.scrubbing import scrub, shrink
from harness_retro.transcripts.store.rows import Bookmark, Packed, Row, pack

# Raise this when the same transcript would give other notes, or be redacted otherwise: every transcript that still
# exists is then read again. tests/transcripts/store/test_notes_version.py fails when that code changes.
NOTES_VERSION = 3
# Release 0.1.0 had no number, and used this digest of its source in the same place.
_VERSION_1 = "2a10fe3afbf2b69b9f6a852817a75bea784dedc741d932fae3eca1b23f834baa"
# The part of a file that was read is checked by samples, because a checksum of every byte would add a tenth to a
# first run. An edit that changes a length shifts the last sample, so it is noticed.
_SAMPLES, _SAMPLE_SIZE = 8, 4096
# In place of a digest, for notes whose parts were taken with different recipes.
_MIXED = "mixed"


class Recipe(Struct, frozen=True, dict=True):
    """What decides a transcript's notes: the version of the code, and the owner's secret patterns."""

    secret_patterns: Sequence[str]
    # Further patterns, which are applied to what is read from the store and never to what is put in: see patterns.py.
    held_back: Sequence[str] = ()

    @cached_property
    def digest(self) -> str:
        return self._digest_at(NOTES_VERSION)

    @cached_property
    def older_digests(self) -> set[str]:
        """Those of the same patterns with each earlier version of the code."""
        return set(map(self._digest_at, [_VERSION_1, *range(2, NOTES_VERSION)]))

    def _digest_at(self, version: int | str) -> str:
        return hashlib.sha256(json.dumps([version, self.secret_patterns]).encode()).hexdigest()[:16]

    @cached_property
    def redact(self) -> Redactor:
        return Redactor(self.secret_patterns)


class Job(Struct, frozen=True):
    """A file to read, whole or from its bookmark on."""

    head: Head
    # What the store has, if the file may only have grown since.
    earlier: tuple[Bookmark, Notes, Log] | None = None

    @property
    def size(self) -> int:
        return self.head.file.size - (self.earlier[0].offset if self.earlier else 0)


def read_jobs(recipe: Recipe, jobs: Sequence[Job]) -> list[tuple[Row, Packed] | OSError]:
    results: list[tuple[Row, Packed] | OSError] = []
    for job in jobs:
        try:
            bookmark, notes, log = read_job(recipe, job)
        except OSError as error:
            results.append(error)
        else:
            results.append((Row(job.head, bookmark), pack(notes, log, job.head.file.size)))
    return results


def read_job(recipe: Recipe, job: Job) -> tuple[Bookmark, Notes, Log]:
    file = job.head.file
    with open(file.path, "rb", buffering=1 << 18) as stream:
        inode = inode_of(os.fstat(stream.fileno()))
        goes_on = job.earlier and job.earlier[0].inode == inode and continues(stream, job.earlier[0])
        bookmark, earlier, earlier_log = job.earlier if job.earlier and goes_on else (None, None, Log())
        stream.seek(bookmark.offset if bookmark else 0)
        notes, log, end, path_origins = reader().take_notes(
            job.head, stream, earlier, lambda logged: shrink(logged, recipe.redact)
        )
        checksum = _checksum(stream, end)
    scrub(notes, log, recipe.redact, path_origins)
    notes = earlier.followed_by(notes) if earlier else notes
    digest = _MIXED if bookmark and bookmark.recipe != recipe.digest else recipe.digest
    last = max([span.last for span in notes.spans], default=notes.state.at)
    return Bookmark(end, inode, checksum, digest, moment_of(last)), notes, earlier_log.followed_by(log)


def continues(stream: BinaryIO, bookmark: Bookmark) -> bool:
    """Whether the file still begins with what was read, and nothing was added to the last line of that."""
    around = read_at(stream, 2, max(0, bookmark.offset - 1))
    return (b"\n" in around or len(around) < 2) and _checksum(stream, bookmark.offset) == bookmark.checksum


def _checksum(stream: BinaryIO, end: int) -> int:
    if end <= _SAMPLES * _SAMPLE_SIZE:
        return zlib.crc32(read_at(stream, end, 0))
    starts = [(end - _SAMPLE_SIZE) * number // (_SAMPLES - 1) for number in range(_SAMPLES)]
    return zlib.crc32(b"".join([read_at(stream, _SAMPLE_SIZE, start) for start in starts]))


def is_still_there(bookmark: Bookmark, path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return continues(stream, bookmark)
    except OSError:
        return False
