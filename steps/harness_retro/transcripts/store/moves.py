"""Tells a transcript that has moved from one that was deleted, and one that was edited from one that was replaced."""

import itertools
import os
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness_retro.core.project import Project
from harness_retro.core.system import inode_of
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.folders import is_surely_of, lies_in
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.reading import is_still_there
from harness_retro.transcripts.store.rows import Row, replaced_name


def moved_away(absent: Iterable[Row], present: Iterable[Head], known: Container[str]) -> Iterator[tuple[Row, Head]]:
    """The rows whose transcripts now lie at another path, each with that file. `known` are the paths with notes."""
    by_name, by_start = defaultdict(list), defaultdict(list)
    for head in present:
        by_name[head.file.name].append(head)
        if head.file.path not in known:
            by_start[head.starts].append(head)
    for row in absent:
        successors = [head for head in by_name[row.head.file.name] if _is_moved(row, head)]
        successors = successors or [head for head in by_start[row.head.starts] if _is_renamed(row, head)]
        if successors:
            yield row, successors[0]


def _is_moved(row: Row, namesake: Head) -> bool:
    """Whether a file of the same name in another folder is this one, and not an old copy or a new transcript."""
    return (namesake.cwd, namesake.session) == (row.head.cwd, row.head.session) and not is_replaced(row, namesake)


def _is_renamed(row: Row, other: Head) -> bool:
    return row.bookmark is not None and other.opens_like(row.head) and is_still_there(row.bookmark, other.file.path)


def is_replaced(row: Row, now: Head) -> bool:
    """Whether the file holds something else than the row's transcript, rather than an edited form of it.

    That is so if it opens with another record, as when the client writes to a session that it has cleaned up, and
    if a shorter file has taken its place, as when an old copy is restored.
    """
    old, bookmark = row.head, row.bookmark
    if bookmark is None:
        return False
    if now.starts != old.starts or old.first_id not in (None, now.first_id):
        return True
    was_deleted, is_shorter = not bookmark.inode, now.file.size < old.file.size
    # Release 0.1.0 noted neither the first id nor a deletion, so it gets the benefit of the doubt.
    is_suspect = was_deleted or (is_shorter and (row.has_old_head or _inode_of(now) != bookmark.inode))
    return is_suspect and not is_still_there(bookmark, now.file.path)


def _inode_of(head: Head) -> int | None:
    try:
        return inode_of(os.stat(head.file.path))
    except OSError:
        return None


def set_aside(store: Store, row: Row, folder: str, taken: Container[str]) -> Row:
    """Moves the row to a path that no file has. From then on it counts as a deleted transcript."""
    old = row.head.file
    files = (old._replace(folder=folder, name=replaced_name(old.name, number)) for number in itertools.count(1))
    aside = replace(row, head=replace(row.head, file=next(file for file in files if file.path not in taken)))
    store.relabel(old, aside)
    return aside


def follow_links(store: Store, client_dirs: Sequence[Path]) -> None:
    """Where the client's folder was moved and a link left in its place, gives the rows the paths that are now used."""
    roots = [str(reader().root(client_dir)) for client_dir in client_dirs]
    by_real_path = {os.path.realpath(root): root for root in roots}
    folders = store.folders()
    moved = {old: by_real_path.get(os.path.realpath(old)) for old in set(map(os.path.dirname, folders)) - set(roots)}
    for folder in folders:
        if root := moved.get(os.path.dirname(folder)):
            _move_folder(store, folder, os.path.join(root, os.path.basename(folder)))


def stranded_in(store: Store, project: Project, client_dirs: Sequence[Path]) -> list[Path]:
    """Client folders that no longer exist and were not asked for, from which the store has sessions of the project."""
    others = (it for it in store.folders() if not lies_in(client_dirs, it) and is_surely_of(project, it))
    return sorted({Path(it).parent.parent for it in others if not os.path.exists(os.path.dirname(it))})


def _move_folder(store: Store, old: str, new: str) -> None:
    there = store.rows(new.__eq__)
    for row in store.rows(old.__eq__).values():
        file = row.head.file._replace(folder=new)
        if (namesake := there.get(file.path)) is None:
            store.relabel(row.head.file, replace(row, head=replace(row.head, file=file)))
        elif row.bookmark is None or _has_all_of(namesake, row):
            store.remove([row.head.file])
        else:
            aside = set_aside(store, row, new, there)
            there[aside.head.file.path] = aside


def _has_all_of(row: Row, other: Row) -> bool:
    return bool(row.bookmark) and row.head.opens_like(other.head) and row.head.file.size >= other.head.file.size
