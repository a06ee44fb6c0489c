"""Reads one transcript into redacted notes, going on from the earlier ones if the file has only grown."""

import hashlib
import json
import os
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import BinaryIO

from msgspec import Struct

from harness_retro.core.code import code_digest
from harness_retro.core.period import moment_of
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.heads import Head
from harness_retro.transcripts.lines import read_lines
from harness_retro.transcripts.notes import Notes
from harness_retro.transcripts.reader import Reader
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.rows import Bookmark, Row, pack_notes

# Any edit that changes a length moves the last sample. A checksum of every byte would add a tenth to a first run.
_SAMPLES, _SAMPLE_SIZE = 8, 4096
# Notes that were taken in parts with different recipes.
_MIXED = "mixed"


class Recipe(Struct, frozen=True, dict=True):
    """How notes are taken. Where it changes, a retro takes them again."""

    secret_patterns: Sequence[str]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([code_digest(__name__), self.secret_patterns]).encode()).hexdigest()[:16]

    @cached_property
    def redact(self) -> Redactor:
        return Redactor(self.secret_patterns)


class Job(Struct, frozen=True):
    head: Head
    # What the store has, if the file may only have grown since.
    earlier: tuple[Bookmark, Notes] | None = None

    @property
    def size(self) -> int:
        return self.head.file.size - (self.earlier[0].offset if self.earlier else 0)


def read_jobs(recipe: Recipe, jobs: Sequence[Job]) -> list[tuple[Row, bytes] | OSError]:
    results: list[tuple[Row, bytes] | OSError] = []
    for job in jobs:
        try:
            bookmark, notes = read_job(recipe, job)
        except OSError as error:
            results.append(error)
        else:
            results.append((Row(job.head, bookmark), pack_notes(notes, job.head.file.size)))
    return results


def read_job(recipe: Recipe, job: Job) -> tuple[Bookmark, Notes]:
    file = job.head.file
    with open(file.path, "rb", buffering=1 << 18) as stream:
        inode = os.fstat(stream.fileno()).st_ino
        goes_on = job.earlier and job.earlier[0].inode == inode and continues(stream, job.earlier[0])
        bookmark, earlier = job.earlier if job.earlier and goes_on else (None, None)
        reader = Reader(job.head, stream.seek(bookmark.offset if bookmark else 0), earlier)
        notes = reader.read(read_lines(stream, file.size - reader.offset))
        checksum = _checksum(stream, reader.offset)
    scrub(notes, recipe.redact, reader.origins)
    notes = earlier.followed_by(notes) if earlier else notes
    digest = _MIXED if bookmark and bookmark.recipe != recipe.digest else recipe.digest
    last = max([span.last for span in notes.spans], default=notes.thread.at)
    return Bookmark(reader.offset, inode, checksum, digest, moment_of(last)), notes


def continues(stream: BinaryIO, bookmark: Bookmark) -> bool:
    """Whether the file still begins with what was read, and its last line has not gone on."""
    around = os.pread(stream.fileno(), 2, max(0, bookmark.offset - 1))
    return (b"\n" in around or len(around) < 2) and _checksum(stream, bookmark.offset) == bookmark.checksum


def _checksum(stream: BinaryIO, end: int) -> int:
    if end <= _SAMPLES * _SAMPLE_SIZE:
        return zlib.crc32(os.pread(stream.fileno(), end, 0))
    starts = [(end - _SAMPLE_SIZE) * number // (_SAMPLES - 1) for number in range(_SAMPLES)]
    return zlib.crc32(b"".join([os.pread(stream.fileno(), _SAMPLE_SIZE, start) for start in starts]))
