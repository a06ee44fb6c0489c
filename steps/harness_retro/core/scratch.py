"""Temporary folders, which do not outlive the process even if Ctrl-C strikes as one is made or removed."""

import atexit
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness_retro.core.errors import BadInputError, DiskFullError
from harness_retro.core.interrupts import uninterrupted

_LEAST_ROOM = 256 << 10
_unwanted: set[Path] = set()


@contextmanager
def scratch_folder(prefix: str = "harness-retro-", parent: Path | None = None) -> Iterator[Path]:
    """Its path has no links in it, though the temporary folder of macOS is behind one."""
    with uninterrupted():
        _unwanted.add(folder := Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve())
    try:
        yield folder
    except (OSError, BadInputError) as error:
        # An error that names a file elsewhere is about that file's disk.
        if str(getattr(error, "filename", None) or folder).startswith(str(folder)):
            require_room(folder, str(error))
        raise
    finally:
        if folder in _unwanted:
            _remove(folder)


def keep(folder: Path) -> None:
    _unwanted.remove(folder)


def require_room(folder: Path, complaint: str) -> None:
    """For when something failed in a scratch folder. git and hooks do not always say that the disk is full."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_LEAST_ROOM))
    except OSError as error:
        if is_out_of_room(error):
            raise DiskFullError(folder.parent) from None
    # Another thread may have freed some room since.
    if os.strerror(errno.ENOSPC) in complaint and str(folder) in complaint:
        raise DiskFullError(folder.parent)


def is_out_of_room(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # What is left is read-only, as git's objects are on Windows.
    for top, folders, files in os.walk(folder):
        for path in (Path(top, name) for name in (".", *folders, *files)):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


@atexit.register
def _remove_what_is_left() -> None:
    for folder in list(_unwanted):
        _remove(folder)
