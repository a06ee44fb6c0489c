"""Keeps the harness's contents from run to run. They are read anew only when something that they rest on changed."""

from pathlib import Path

from msgspec import Struct

from harness_retro.core.memo import Memo
from harness_retro.harness.contents import Harness
from harness_retro.harness.disk import Disk, Folders, Look

_KEY = b"last"


class Remembered(Struct, frozen=True):
    contents: Harness
    looks: list[Look]


def current_contents(folders: Folders, secret_patterns: list[str], memo_file: Path, history_file: Path) -> Harness:
    memo: Memo[Remembered] = Memo(memo_file, Remembered, __name__, folders, secret_patterns, Path.home())
    last = memo.read().get(_KEY)
    if last and Disk().is_as_it_was(last.looks):
        return last.contents
    # Imported only now, because most runs find the harness unchanged.
    from harness_retro.harness.reading import read_harness
    from harness_retro.repos.history import KnownHistory

    history_memo: Memo[KnownHistory] = Memo(history_file, KnownHistory, __name__)
    disk, history = Disk(), history_memo.read().get(_KEY, KnownHistory())
    contents = read_harness(folders, secret_patterns, disk, history)
    history_memo.write({_KEY: history})
    memo.write({_KEY: Remembered(contents, disk.looks)})
    return contents
