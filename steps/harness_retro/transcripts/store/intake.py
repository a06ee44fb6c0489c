"""Brings the store up to date with a listing of transcripts."""

import os
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from harness_retro.core.console import byte_progress
from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.notes import BriefNotes, Notes
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.moves import moved_away
from harness_retro.transcripts.store.reading import Job, Recipe, read_job
from harness_retro.transcripts.store.rows import Row, pack_notes
from harness_retro.transcripts.store.workers import reading
from harness_retro.transcripts.tally import tally_of

# The store commits after this many bytes of transcripts, so a run that is killed loses no more work.
_BYTES_A_COMMIT = 256 << 20


class Intake:
    """What is known of the transcripts in some folders, from the disk and the store. Only changed files are opened."""

    def __init__(self, store: Store, files: Sequence[TranscriptFile], is_wanted_folder: Callable[[str], bool]) -> None:
        self._store, self._rows = store, store.rows(is_wanted_folder)
        # The reason for each file that could not be read.
        self.unopened: dict[TranscriptFile, str] = {}
        self._present = {head.file.path: head for head in map(self._head_of, files) if head}
        # By path: the notes of files that were read only up to an old listing's size, for this run alone.
        self._unsaved: dict[str, Notes] = {}
        listed = {file.path for file in files}
        absent = [row for path, row in self._rows.items() if path not in listed and not os.path.lexists(path)]
        # Rows without notes are worth nothing once their file is gone.
        self._stale = [row for row in absent if not row.bookmark]
        noted = {path for path, row in self._rows.items() if row.bookmark}
        self._moved = (
            list(moved_away([row for row in absent if row.bookmark], self._present.values(), noted)) if absent else []
        )
        # By path: the deleted transcripts, of which the store has the only record.
        self.gone = {row.head.file.path: row for row in absent if row.bookmark}
        for row, _ in self._moved:
            del self.gone[row.head.file.path]

    @property
    def heads(self) -> list[Head]:
        """Of the listed files and the deleted ones, sorted so that deleting a file does not change the order."""
        heads = [*self._present.values(), *(row.head for row in self.gone.values())]
        return sorted(heads, key=lambda head: head.file)

    def _head_of(self, file: TranscriptFile) -> Head | None:
        row = self._rows.get(file.path)
        if row and row.head.file == file:
            return row.head
        try:
            return reader().read_head(file)
        except OSError as error:
            self._note_fault(file, error)
            return row.head if row else None

    def _note_fault(self, file: TranscriptFile, error: OSError) -> None:
        # One that was deleted after the listing is merely gone.
        if os.path.lexists(file.path):
            self.unopened[file] = error.strerror or "cannot be read"

    def take_in(self, wanted: Sequence[Head], recipe: Recipe, workers: int, keep_other_patterns: bool) -> list[Job]:
        """Stores the notes of the wanted files, and returns the jobs that this took.

        With `keep_other_patterns`, notes that were redacted with other secret patterns are left as they are.
        """
        jobs = [job for head in wanted if (job := self._job_for(head, recipe, keep_other_patterns))]
        done, uncommitted = [], 0
        with (
            reading(jobs, recipe, workers) as outcomes,
            byte_progress("Reading transcripts", sum(job.size for job in jobs)) as advance,
        ):
            for job, outcome in outcomes:
                if isinstance(outcome, OSError):
                    self._note_fault(job.head.file, outcome)
                else:
                    self._put(*outcome)
                    done.append(job)
                advance(job.size)
                if (uncommitted := uncommitted + job.size) > _BYTES_A_COMMIT:
                    self._store.commit()
                    uncommitted = 0
        if not keep_other_patterns:
            self._redact_anew(wanted, recipe)
        # A moved transcript loses its old row only now that it has a new one.
        replaced = [row for row, successor in self._moved if self._is_current(successor)]
        self._store.remove(row.head.file for row in [*self._stale, *replaced])
        self._store.commit()
        return done

    def remember_heads(self, heads: Iterable[Head]) -> None:
        """For files whose notes are not wanted now: stores the head, so that the file need not be opened again.

        Notes that it has are dropped if it now begins otherwise, because they are of what it held before.
        """
        for head in heads:
            row = self._rows.get(head.file.path)
            if row is None or (row.head is not head and not (row.bookmark and head.opens_like(row.head))):
                self._put(Row(head), None)

    def version_of(self, head: Head) -> tuple[object, ...]:
        """Changes whenever the file's notes do."""
        row = self._rows.get(head.file.path)
        return head.file, row and (row.head.file[2:], row.bookmark and row.bookmark.recipe)

    def notes_of(self, head: Head) -> Notes:
        return self._unsaved.get(head.file.path) or self._store.notes(head.file)

    def brief_of(self, head: Head) -> BriefNotes | Notes | None:
        path = head.file.path
        if path in self._unsaved:
            return self._unsaved[path]
        return self._store.brief(head.file) if path in self._rows and self._rows[path].bookmark else None

    def _job_for(self, head: Head, recipe: Recipe, keep_other_patterns: bool) -> Job | None:
        file, row = head.file, self._rows.get(head.file.path)
        bookmark = row.bookmark if row else None
        if file.path in self.gone:
            return None
        if head.starts is None:
            if row is None or row.head is not head:
                self._put(Row(head), None)
            return None
        if row is None or bookmark is None:
            return Job(head)
        has_other_patterns = bookmark.recipe != recipe.digest and bookmark.recipe not in recipe.older_digests
        is_usable = bookmark.recipe == recipe.digest or (keep_other_patterns and has_other_patterns)
        if row.head.file == file:
            return None if is_usable else Job(head)
        if _is_listing_outdated(file, row):
            self._read_without_saving(head, recipe)
            return None
        has_grown = is_usable and file.size > row.head.file.size and head.opens_like(row.head)
        return Job(head, (bookmark, self._store.notes(file)) if has_grown else None)

    def _read_without_saving(self, head: Head, recipe: Recipe) -> None:
        try:
            notes = self._unsaved[head.file.path] = read_job(recipe, Job(head))[1]
            notes.tally = tally_of(notes)
        except OSError as error:
            self._note_fault(head.file, error)

    def _redact_anew(self, heads: Iterable[Head], recipe: Recipe) -> None:
        """Notes of deleted transcripts cannot be taken again, so a new recipe redacts them as they are."""
        for path in (head.file.path for head in heads):
            row = self._rows.get(path)
            if row and row.bookmark and row.bookmark.recipe != recipe.digest:
                notes = self._store.notes(row.head.file)
                scrub(notes, recipe.redact)
                # With no ctime and no inode to match, the file is read whole if it ever comes back.
                head = replace(row.head, file=row.head.file._replace(ctime_ns=0))
                bookmark = replace(row.bookmark, recipe=recipe.digest, inode=0)
                self._put(Row(head, bookmark), pack_notes(notes, head.file.size))

    def _is_current(self, head: Head) -> bool:
        row = self._rows.get(head.file.path)
        return row is not None and row.head.file == head.file and (row.bookmark is not None or head.starts is None)

    def _put(self, row: Row, packed_notes: bytes | None) -> None:
        self._rows[row.head.file.path] = row
        self._store.put(row, packed_notes)


def _is_listing_outdated(listed: TranscriptFile, row: Row) -> bool:
    """Whether the store has seen more than the listing, as when `archive` ran during a stop for labels."""
    try:
        return row.head.file.ctime_ns > listed.ctime_ns != os.stat(listed.path).st_ctime_ns
    except OSError:
        return False
