"""Brings the store up to date with a listing of transcripts."""

import os
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from harness_retro.core.console import byte_progress
from harness_retro.core.system import changed_at
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.files import Head, TranscriptFile
from harness_retro.transcripts.log import Log, Wanted
from harness_retro.transcripts.notes import BriefNotes, Notes
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.moves import is_replaced, moved_away, set_aside
from harness_retro.transcripts.store.reading import Job, Recipe, read_job
from harness_retro.transcripts.store.rows import Packed, Row, pack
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
        self._unsaved: dict[str, tuple[Notes, Log]] = {}
        # Hides the patterns that were held back from the store.
        self._hide: Redactor | None = None
        self._keep_what_was_replaced()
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
        for row in self.gone.values():
            if row.bookmark and row.bookmark.inode:
                row.forget_place()
                store.relabel(row.head.file, row)

    def _keep_what_was_replaced(self) -> None:
        for path, head in self._present.items():
            row = self._rows.get(path)
            if row and row.head is not head and is_replaced(row, head) and not _is_listing_outdated(head.file, row):
                aside = set_aside(self._store, self._rows.pop(path), head.file.folder, self._rows)
                self._rows[aside.head.file.path] = aside

    @property
    def heads(self) -> list[Head]:
        """Of the listed files and the deleted ones, sorted so that deleting a file does not change the order."""
        heads = [*self._present.values(), *(row.head for row in self.gone.values())]
        return sorted(heads, key=lambda head: head.file)

    def _head_of(self, file: TranscriptFile) -> Head | None:
        row = self._rows.get(file.path)
        if row and row.head.file == file and not row.has_old_head:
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
        self._hide = Redactor(recipe.held_back) if recipe.held_back else None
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
        self._redact_anew(wanted, recipe, keep_other_patterns)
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

    def end_of(self, head: Head) -> str:
        """No record of the file is later."""
        row = self._rows.get(head.file.path)
        return row.bookmark.last_record if row and row.bookmark else ""

    def recipe_of(self, head: Head) -> str | None:
        row = self._rows.get(head.file.path)
        return row.bookmark.recipe if row and row.bookmark else None

    def notes_of(self, head: Head) -> Notes:
        return whole[0] if (whole := self._other_than_stored(head)) else self._store.notes(head.file)

    def log_of(self, head: Head, wanted: Wanted) -> Log:
        return whole[1] if (whole := self._other_than_stored(head)) else self._store.log(head.file, wanted)

    def brief_of(self, head: Head) -> BriefNotes | Notes | None:
        if not (self.end_of(head) or head.file.path in self._unsaved):
            return None
        return whole[0] if (whole := self._other_than_stored(head)) else self._store.brief(head.file)

    def _other_than_stored(self, head: Head) -> tuple[Notes, Log] | None:
        whole = self._unsaved.get(head.file.path)
        if self._hide:
            notes, log = whole = whole or (self._store.notes(head.file), self._store.log(head.file))
            scrub(notes, log, self._hide)
            notes.tally = tally_of(notes, log)
        return whole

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
            if is_usable and row.head is not head:
                self._rows[file.path] = Row(head, bookmark)
                self._store.relabel(file, self._rows[file.path])
            return None if is_usable else Job(head)
        if _is_listing_outdated(file, row):
            self._read_without_saving(head, recipe)
            return None
        has_grown = is_usable and file.size > row.head.file.size and head.opens_like(row.head)
        if has_grown and head.is_subagent == row.head.is_subagent:
            return Job(head, (bookmark, self._store.notes(file), self._store.log(file)))
        return Job(head)

    def _read_without_saving(self, head: Head, recipe: Recipe) -> None:
        try:
            notes, log = self._unsaved[head.file.path] = read_job(recipe, Job(head))[1:]
            notes.tally = tally_of(notes, log)
        except OSError as error:
            self._note_fault(head.file, error)

    def _redact_anew(self, heads: Iterable[Head], recipe: Recipe, keep_other_patterns: bool) -> None:
        """Notes of deleted transcripts cannot be taken again, so a new recipe redacts them as they are."""
        for path in (head.file.path for head in heads):
            row = self._rows.get(path)
            if row and row.bookmark and row.bookmark.recipe != recipe.digest:
                if keep_other_patterns and row.bookmark.recipe not in recipe.older_digests:
                    continue
                notes, log = self._store.notes(row.head.file), self._store.log(row.head.file)
                scrub(notes, log, recipe.redact)
                row.bookmark.recipe = recipe.digest
                if path not in self.gone:
                    row.head = replace(row.head)
                    row.forget_place()
                self._put(row, pack(notes, log, row.head.file.size))

    def _is_current(self, head: Head) -> bool:
        row = self._rows.get(head.file.path)
        return row is not None and row.head.file == head.file and (row.bookmark is not None or head.starts is None)

    def _put(self, row: Row, packed: Packed | None) -> None:
        self._rows[row.head.file.path] = row
        self._store.put(row, packed)


def _is_listing_outdated(listed: TranscriptFile, row: Row) -> bool:
    """Whether the store has seen more than the listing, as when `archive` ran during a stop for labels."""
    try:
        return row.head.file.ctime_ns > listed.ctime_ns != changed_at(os.stat(listed.path))
    except OSError:
        return False
