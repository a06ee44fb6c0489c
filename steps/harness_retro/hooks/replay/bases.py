"""A base is what many sandboxes have in common. It is laid out once, because a copy is faster than running git."""

import os
import shutil
import tempfile
import threading
from collections.abc import Hashable, Iterator
from pathlib import Path

from harness_retro.hooks.corpus import Case
from harness_retro.hooks.replay.kit import Kit
from harness_retro.hooks.replay.sandbox import Sandbox


class Bases:
    def __init__(self, kit: Kit, folder: Path) -> None:
        self._kit, self._folder, self._kit_copy = kit, folder, folder / "kit"
        self._made: dict[Hashable, Path] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._kit_copy.mkdir()
        _copy_kit(kit, self._kit_copy)

    def base_for(self, case: Case, key: Hashable) -> Path:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                top = Path(tempfile.mkdtemp(dir=self._folder))
                Sandbox(case, top, self._kit, {}).lay_out_base(self._kit_copy)
                self._made[key] = top
            return self._made[key]


def _copy_kit(kit: Kit, top: Path) -> None:
    for link, real in dict(_inner_links(kit)).items():
        _with_parent_made(top / link).symlink_to(os.path.relpath(real, link.parent))
    for link in kit.links:
        if not os.path.exists(top / link):
            _with_parent_made(top / link).symlink_to(kit.tree.top / link)
    for file in kit.files:
        if not os.path.exists(top / file):
            shutil.copy(kit.tree.top / file, _with_parent_made(top / file))


def _inner_links(kit: Kit) -> Iterator[tuple[Path, Path]]:
    """Links inside the harness, each with its target. They stay links, as a hook may look beside its real path.

    One that leads out of a plugin's folder is not among them, and is copied.
    """
    tree, folders = kit.tree, {script.folder for script in kit.scripts}
    for path in {part for file in kit.files for part in (file, *file.parents[:-1])}:
        parent, real = (tree.real(path.parent), tree.real(path)) if os.path.islink(tree.top / path) else (None, None)
        if parent and real and all(real.is_relative_to(it) for it in folders if parent.is_relative_to(it)):
            yield parent / path.name, real


def _with_parent_made(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    return real
