"""Tells a transcript that has moved from one that was deleted."""

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from harness_retro.transcripts.files import Head
from harness_retro.transcripts.store.reading import continues
from harness_retro.transcripts.store.rows import Row


def moved_away(absent: Iterable[Row], present: Iterable[Head], known: Container[str]) -> Iterator[tuple[Row, Head]]:
    """The rows whose transcripts now lie at another path, each with that file. `known` are the paths with notes."""
    by_name, by_start = defaultdict(list), defaultdict(list)
    for head in present:
        by_name[head.file.name].append(head)
        if head.file.path not in known:
            by_start[head.starts].append(head)
    for row in absent:
        successors = [head for head in by_name[row.head.file.name] if _is_moved(row, head, head.file.path not in known)]
        successors = successors or [head for head in by_start[row.head.starts] if _is_renamed(row, head)]
        if successors:
            yield row, successors[0]


def _is_moved(row: Row, namesake: Head, is_new: bool) -> bool:
    """Whether a file of the same name in another folder is this one. A shorter one seen before is only an old copy."""
    old = row.head
    is_same_session = namesake.cwd is None or (namesake.cwd, namesake.session) == (old.cwd, old.session)
    return is_same_session and (is_new or namesake.file.size >= old.file.size or _is_renamed(row, namesake))


def _is_renamed(row: Row, other: Head) -> bool:
    if row.bookmark is None or not other.opens_like(row.head):
        return False
    try:
        with open(other.file.path, "rb") as stream:
            return os.fstat(stream.fileno()).st_ino == row.bookmark.inode or continues(stream, row.bookmark)
    except OSError:
        return False
