"""Copies the kit out of the harness, with its links, and copies folders that hold scripts."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.process import run_limited
from harness_retro.hooks.replay.kit import Kit

_COPY_SECONDS = 120


def stage(kit: Kit, top: Path) -> None:
    for link, real in dict(_inner_links(kit)).items():
        _place(top / link).symlink_to(os.path.relpath(real, link.parent))
    for link in kit.links:
        if not os.path.exists(top / link):
            _place(top / link).symlink_to(kit.tree.top / link)
    for file in kit.files:
        if not os.path.exists(top / file):
            shutil.copy(kit.tree.top / file, _place(top / file))


def copy_folder(folder: Path, place: Path) -> None:
    """In a process of its own. A script that we held open for writing while another thread forked would stay open in
    that child for a moment, and starting it then fails with "Text file busy"."""
    place.mkdir(parents=True, exist_ok=True)
    ended = run_limited(["cp", "-RPf", f"{folder}/.", str(place)], place, os.environ, _COPY_SECONDS)
    if ended.exit_code != 0:
        raise BadInputError(ended.stderr.strip() or "its files were not copied in time")


def _inner_links(kit: Kit) -> Iterator[tuple[Path, Path]]:
    """They stay links, for a hook that looks beside its real self. One that leaves a plugin's folder is copied."""
    tree, folders = kit.tree, {script.folder for script in kit.scripts}
    for path in {part for file in kit.files for part in (file, *file.parents[:-1])}:
        parent, real = (tree.real(path.parent), tree.real(path)) if os.path.islink(tree.top / path) else (None, None)
        if parent and real and all(real.is_relative_to(it) for it in folders if parent.is_relative_to(it)):
            yield parent / path.name, real


def _place(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    real.parent.mkdir(parents=True, exist_ok=True)
    return real
