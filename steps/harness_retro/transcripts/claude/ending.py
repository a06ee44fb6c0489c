"""Reads a transcript from its end, to tell how the session stands."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from harness_retro.transcripts.claude.lines import part_of
from harness_retro.transcripts.claude.records import Content, text_of
from harness_retro.transcripts.ending import Ending

# Bytes at the end that are searched. The second try is for a transcript that ends in a large result or attachment.
_TAILS = (256 << 10, 16 << 20)
# Older clients give no `stop_reason`, but write one of these after a turn.
_AFTER_A_TURN = ("turn_duration", "stop_hook_summary")
_NO_MODEL = "<synthetic>"


class _Message(Struct):
    model: str = ""
    content: Content = ""
    stop_reason: str | None = None


class _Record(Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    message: _Message | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    error: str | None = None


def read_ending(path: str) -> Ending | None:
    return next(filter(None, (_ending_in(_last_first(path, size)) for size in _TAILS)), None)


def _last_first(path: str, size: int) -> Iterator[_Record]:
    """The main agent's records in the last `size` bytes."""
    with open(path, "rb") as stream:
        stream.seek(max(os.path.getsize(path) - size, 0))
        lines = stream.read(size).splitlines()
    for line in reversed(lines):
        if (record := _decoded(line)) and not record.is_sidechain:
            yield record


def _decoded(line: bytes) -> _Record | None:
    with suppress(ValueError, RecursionError):
        return part_of(msgspec.Raw(line), _Record)
    return None


def _ending_in(records: Iterator[_Record]) -> Ending | None:
    is_turn_over = False
    for record in records:
        is_turn_over |= record.subtype in _AFTER_A_TURN
        if ending := _ending_of(record, is_turn_over):
            return replace(ending, model=_model_of(record) or next(filter(None, map(_model_of, records)), ""))
    return None


def _ending_of(record: _Record, is_turn_over: bool) -> Ending | None:
    """None for the client's own bookkeeping."""
    at = record.timestamp.timestamp() if record.timestamp else 0
    if record.type == "continued-in":
        return Ending("moved", at)
    if not (message := record.message) or record.is_meta or record.is_compact_summary:
        return None
    text = text_of(message.content)
    if record.type == "user":
        # A tag opens a command such as /exit, its output, or a notice.
        return None if text.startswith("<") else Ending("prompt" if text else "step", at, text)
    if record.is_api_error_message:
        return Ending("error", at, text, record.error or "")
    if message.model == _NO_MODEL:
        return None
    return Ending("answer" if message.stop_reason == "end_turn" or (is_turn_over and text) else "step", at)


def _model_of(record: _Record) -> str:
    return record.message.model if record.message and record.message.model != _NO_MODEL else ""
