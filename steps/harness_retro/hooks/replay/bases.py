"""A base is what many sandboxes have in common. It is laid out once, because a copy is faster than running git."""

import os
import shutil
import tempfile
import threading
from collections.abc import Hashable, Iterator
from pathlib import Path

import platformdirs

from harness_retro.core.text import shell_word
from harness_retro.hooks.export import Block
from harness_retro.hooks.replay.kit import Kit
from harness_retro.hooks.replay.sandbox import Sandbox
from harness_retro.hooks.replay.setup import Setup
from harness_retro.hooks.sandbox_spec import SandboxSpec


def sandboxes_folder() -> Path | None:
    """The cache folder, because many hooks let anything under /tmp pass. None stands for the temporary folder."""
    folder = platformdirs.user_cache_path("harness-retro", appauthor=False).resolve()
    if shell_word(str(folder)) != str(folder):
        # A space in it would split the words of the recorded commands.
        return None
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


class Bases:
    def __init__(self, setup: Setup, folder: Path) -> None:
        self._setup, self._folder = setup, folder
        self._made: dict[Hashable, Path] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._copies = {kit.tree.top: Path(tempfile.mkdtemp(dir=folder)) for kit in setup.kits}
        for kit in setup.kits:
            _copy_kit(kit, self._copies[kit.tree.top])

    def sandbox_for(self, call: Block, spec: SandboxSpec, top: Path) -> Sandbox:
        """Lays it out in `top`."""
        sandbox = Sandbox(call, spec, top, self._setup)
        with self._locks.setdefault(key := sandbox.base_key, threading.Lock()):
            if key not in self._made:
                base = Path(tempfile.mkdtemp(dir=self._folder))
                Sandbox(call, spec, base, self._setup).lay_out_base(self._copies)
                self._made[key] = base
        sandbox.lay_out(self._made[key])
        return sandbox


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
