"""Where Windows differs from Linux and macOS, and no one call serves them all."""

import os
import sys
from pathlib import Path

from harness_retro.core.errors import BadInputError

IS_UNIX = hasattr(os, "fork")


def require_unix(what: str) -> None:
    if not IS_UNIX:
        raise BadInputError(f"{what} does not work on Windows; run it on Linux, macOS or WSL.")


def changed_at(status: os.stat_result) -> int:
    """In nanoseconds. On Windows `st_ctime` is when the file was made."""
    return status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns


def inode_of(status: os.stat_result) -> int:
    """Cut to the 64 bits that the store can hold. A Dev Drive of Windows has 128."""
    return status.st_ino % 2**64


def path_from(folder: Path, path: Path) -> str:
    """With forward slashes. It is the whole path if that lies on another drive."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
