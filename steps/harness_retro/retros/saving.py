"""Rewrites a draft that may be open in an editor. No lock holds an editor back, so its save wins and we start over."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import replacing
from harness_retro.retros.document import Document, read_document

_ATTEMPTS = 20
# An editor that saves in place empties the file first, and has filled it again within this time.
_SECONDS_TO_SAVE = 0.2

Outcome = Literal["written", "refreshed", "unchanged"]


class _SavedMeanwhileError(Exception):
    pass


def rewrite(path: Path, new_text: Callable[[Document | None], str]) -> Outcome:
    """`new_text` gets the draft as it is now, and is asked again if that changes before its answer is in place."""
    for _ in range(_ATTEMPTS):
        with suppress(_SavedMeanwhileError):
            return _attempt(path, new_text)
    raise BadInputError(f"{path} keeps changing, so it was not refreshed; run again once it is saved.")


def _attempt(path: Path, new_text: Callable[[Document | None], str]) -> Outcome:
    if (seen := _content(path)) == b"":
        time.sleep(_SECONDS_TO_SAVE)
    try:
        existing = None if seen is None else read_document(path)
    except (BadInputError, FileNotFoundError):
        # It may have been caught half saved.
        _require(path, seen)
        raise
    _require(path, seen)
    text = new_text(existing)
    if existing and text == existing.text:
        return "unchanged"
    newline = "\r\n" if seen and b"\r\n" in seen else "\n"
    _replace(path, seen, text.replace("\n", newline).encode(errors="replace"))
    return "refreshed" if existing else "written"


def _replace(path: Path, seen: bytes | None, data: bytes) -> None:
    target = path.resolve()
    # A second name for the old file, by which a save into it is still found after the new one has taken its place.
    old = target.with_name(f".{target.name}.old")
    old.unlink(missing_ok=True)
    try:
        with replacing(path, is_durable=False) as stream:
            # Flushed here, so that the slow part is over before the last look.
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
            # There may be no draft yet, or no hard links on this disk.
            with suppress(OSError):
                os.link(target, old)
            _require(path, seen)
        if _content(old) not in (None, seen):
            if _content(path) == data:
                old.replace(target)
            raise _SavedMeanwhileError
    finally:
        old.unlink(missing_ok=True)


def _require(path: Path, seen: bytes | None) -> None:
    if _content(path) != seen:
        raise _SavedMeanwhileError


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
