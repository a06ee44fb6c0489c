"""A draft as people leave it: generated blocks between markers, and their own text around them."""

import re
from pathlib import Path

from msgspec import Struct, field

from harness_retro.core import limits
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema, read_text

SCHEMA = 1

_MARKER = re.compile(r"\s*<!--\s*+(/?)\s*retro:([\w.-]+)\s*-->\s*", re.IGNORECASE)
# Anything may follow the version, so that a later release's stamp is recognised too, and refused by name.
_STAMP = re.compile(r"\s*<!--\s*retro-draft\s+(schema=[^<>]*)-->\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
# A block's name and the line of its first marker.
_Opened = tuple[str, int]


class Span(Struct, frozen=True):
    """Lines `start` up to, but without, `end`."""

    start: int
    end: int


class Document(Struct):
    lines: list[str]
    # Each block's span includes its two markers.
    blocks: list[tuple[str, Span]] = field(default_factory=list)
    # Numbers of the lines that are neither in a block nor in a code fence.
    prose: list[int] = field(default_factory=list)
    # Numbers of the lines that hold a stamp. One in a code fence is only a quotation.
    stamps: list[int] = field(default_factory=list)
    fault: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def block(self, name: str) -> Span | None:
        return next((span for found, span in self.blocks if found == name.lower()), None)

    def outside_blocks(self) -> list[str]:
        """Everything but what stands between markers."""
        inside = {line for _, span in self.blocks for line in range(span.start + 1, span.end - 1)}
        return [line for number, line in enumerate(self.lines) if number not in inside]

    def stamp(self) -> dict[str, str] | None:
        """What the last write noted about the draft."""
        found = _STAMP.fullmatch(self.lines[self.stamps[0]]) if self.stamps else None
        pairs = (word.partition("=") for word in found[1].split()) if found else ()
        return {name.lower(): value for name, _, value in pairs} or None


def parse(text: str) -> Document:
    document = Document(text.split("\n"))
    opened: _Opened | None = None
    fence, fence_start = "", 0
    for number, line in enumerate(document.lines):
        if fence:
            fence = _fence_after(line, fence)
        elif marker := _MARKER.fullmatch(line):
            opened = _note_marker(document, marker, number, opened)
        elif _STAMP.fullmatch(line):
            document.stamps.append(number)
        elif opened is None:
            fence, fence_start = _fence_after(line, ""), number
            if not fence:
                document.prose.append(number)
    if opened:
        _note_unpaired(document, *opened, end=len(document.lines))
    if fence:
        _note_unclosed(document, fence, fence_start)
    return document


def parse_copy(data: bytes) -> Document:
    """For a draft of another branch or worktree. That may hold anything, so it counts for as much as can be read."""
    text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace"))
    return parse("" if text.count("\n") > limits.DRAFT_LINES else text)


def self_contained(lines: list[str]) -> list[str]:
    """The lines, less any that would open a block or leave a fence open in the draft that they are copied to."""
    copy = parse("\n".join(lines))
    if not (copy.fault or copy.blocks or copy.stamps):
        return lines
    return [line for line in lines if not any(pattern.match(line) for pattern in (_MARKER, _STAMP, _FENCE))]


def _fence_after(line: str, fence: str) -> str:
    found = _FENCE.match(line)
    if not fence:
        return found[1] if found else ""
    return "" if found and found[1].startswith(fence) and line.strip() == found[1] else fence


def _note_marker(document: Document, marker: re.Match[str], line: int, opened: _Opened | None) -> _Opened | None:
    """Returns the block that is open after it."""
    closes, name = bool(marker[1]), marker[2].lower()
    if closes and opened and opened[0] == name:
        document.blocks.append((name, Span(opened[1], line + 1)))
    elif opened or closes:
        _note_unpaired(document, *(opened or (name, line)), end=line)
    return None if closes else (name, line)


def _note_unpaired(document: Document, name: str, line: int, end: int) -> None:
    document.prose += range(line + 1, end)
    document.fault = document.fault or (
        f"{line + 1}: the marker of the block '{name}' has lost its pair, so generated text cannot be told from "
        f"yours; put <!-- retro:{name} --> and <!-- /retro:{name} --> on lines of their own around it, or remove both."
    )


def _note_unclosed(document: Document, fence: str, line: int) -> None:
    document.prose += range(line + 1, len(document.lines))
    document.fault = document.fault or (
        f"{line + 1}: the code fence that starts here is never closed, so it hides all that follows; "
        f"put {fence[:20]} on a line of its own where the code ends."
    )


def read_any_draft(path: Path) -> Document:
    """For a draft that is only read: text after an unpaired marker or fence counts as the person's."""
    text = read_text(path, limits.DOCUMENT)
    if text.count("\n") > limits.DRAFT_LINES:
        raise BadInputError(f"{path}: it is longer than the limit of {limits.DRAFT_LINES:,} lines; shorten it.")
    document = parse(text)
    version = (document.stamp() or {}).get("schema", "")
    check_schema(int(version[:9]) if version.isdecimal() else version or None, SCHEMA, path)
    return document


def read_document(path: Path) -> Document:
    """For the draft that is about to be rewritten."""
    document = read_any_draft(path)
    if document.fault:
        raise BadInputError(f"{path}:{document.fault}")
    return document
