"""Works out what a patch's edits make of the files, and writes that."""

import codecs
import difflib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from harness_retro.core import limits
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text, replacing
from harness_retro.patches import client_settings, documents, edits
from harness_retro.patches.edits import Edit, PlaceChangedError
from harness_retro.patches.own_settings import with_check
from harness_retro.patches.trees import Trees


class FileChange(Struct, frozen=True):
    path: Path
    # From the harness's root, with links followed. That of a project's file begins with `..`.
    name: str
    # Both with `\n` for their line ends. None for a new file.
    before: str | None
    after: str

    def diff(self, context: int) -> list[str]:
        old, new = _lines(self.before or ""), _lines(self.after)
        source = "/dev/null" if self.before is None else f"a/{self.name}"
        lines = difflib.unified_diff(old, new, source, f"b/{self.name}", n=context)
        return [it[:-1] if it.endswith("\n") else f"{it}\n\\ No newline at end of file" for it in lines]


def changes_for(trees: Trees, patch: Sequence[Edit]) -> list[FileChange]:
    """Empty if the patch has been applied. A file that is not as the patch expects raises `PlaceChangedError`."""
    changes: dict[Path, FileChange] = {}
    for edit in patch:
        try:
            path, name = trees.place_of(edit)
            before = _text_of(path)
            after = _edited(changes[path].after if path in changes else before or "", edit)
        except PlaceChangedError as error:
            raise PlaceChangedError(f"{edit.file} {error}") from None
        changes[path] = FileChange(path, name, before, after)
    return [it for it in changes.values() if it.after != (it.before or "")]


def write_changes(changes: Iterable[FileChange]) -> None:
    """No file is replaced until all have been written."""
    with ExitStack() as files:
        for change in changes:
            stream = files.enter_context(replacing(change.path))
            stream.write(_saved_like(change))
            stream.flush()


def _edited(text: str, edit: Edit) -> str:
    match edit:
        case edits.AddCheck():
            return with_check(text, edit)
        case edits.KeepLine():
            return documents.with_kept_line(text, edit)
        case edits.ReplaceInLine():
            return documents.with_replacement(text, edit)
        case edits.AddLine():
            return documents.with_line(text, edit)
        case edits.AddImport():
            return documents.with_import(text, edit)
        case edits.AddCommand():
            return documents.command_file(text, edit)
    return client_settings.edited(text, edit)


def _text_of(path: Path) -> str | None:
    try:
        if path.exists() and not path.is_file():
            raise PlaceChangedError("is no file")
        return read_text(path, limits.SMALL_FILE) if path.exists() else None
    except BadInputError:
        raise PlaceChangedError("is too large, or is not UTF-8 text") from None


def _saved_like(change: FileChange) -> bytes:
    """A line that stays keeps its bytes, and a new one gets the line end that most of the file has."""
    raw = change.path.read_bytes() if change.before is not None else b""
    mark = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
    ending = b"\r\n" if 2 * raw.count(b"\r\n") > raw.count(b"\n") else b"\n"
    saved, new = raw.removeprefix(mark).splitlines(keepends=True), _lines(change.after)
    parts = [mark]
    for kind, start, end, first, last in difflib.SequenceMatcher(None, _lines(change.before or ""), new).get_opcodes():
        parts += saved[start:end] if kind == "equal" else (it.encode().replace(b"\n", ending) for it in new[first:last])
    return b"".join(parts)


def _lines(text: str) -> list[str]:
    """With their ends. `splitlines` would also part them at a form feed."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)
