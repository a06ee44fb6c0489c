"""Keeps the harness's contents from run to run. They are read anew only when something that they rest on changed."""

from pathlib import Path

from msgspec import Struct

from harness_retro.core.memo import Memo
from harness_retro.harness.contents import Harness
from harness_retro.harness.disk import Disk, Folders, Look
from harness_retro.repos.line_dates import DatedFiles

_KEY = b"last"


class Remembered(Struct, frozen=True):
    contents: Harness
    looks: list[Look]
    # By the top folder of each repository.
    dated: dict[bytes, DatedFiles]


def current_contents(folders: Folders, secret_patterns: list[str], memo_file: Path) -> Harness:
    memo: Memo[Remembered] = Memo(memo_file, Remembered, __name__, folders, secret_patterns, Path.home())
    last = memo.read().get(_KEY)
    if last and Disk().is_as_it_was(last.looks):
        return last.contents
    # Imported only now, because most runs find the harness unchanged.
    from harness_retro.harness.reading import read_harness

    disk, dated = Disk(), dict(last.dated if last else {})
    contents = read_harness(folders, secret_patterns, disk, dated)
    memo.write({_KEY: Remembered(contents, disk.looks, dated)})
    return contents
