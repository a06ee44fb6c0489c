"""A draft as people leave it: generated blocks between markers, and their own text around them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema, read_text

SCHEMA = 1

_MARKER = re.compile(r"\s*<!--\s*(/?)\s*retro:([\w.-]+)\s*-->\s*", re.IGNORECASE)
_STAMP = re.compile(r"\s*<!-- retro-draft ((?:\w+=[\w,-]* )+)-->\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


@dataclass(frozen=True)
class Span:
    """Lines `start` up to, but without, `end`."""

    start: int
    end: int


@dataclass
class Document:
    lines: list[str]
    # Each block's span includes its two markers.
    blocks: list[tuple[str, Span]] = field(default_factory=list)
    # Numbers of the lines that are neither in a block nor in a code fence.
    prose: list[int] = field(default_factory=list)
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
        found = next(filter(None, map(_STAMP.fullmatch, self.lines)), None)
        return dict(re.findall(r"(\w+)=(\S*)", found[1])) if found else None


def is_stamp(line: str) -> bool:
    return _STAMP.fullmatch(line) is not None


def parse(text: str) -> Document:
    document = Document(text.split("\n"))
    opened: tuple[str, int] | None = None
    fence = ""
    for number, line in enumerate(document.lines):
        marker = None if fence else _MARKER.fullmatch(line)
        if marker is None:
            if opened is None:
                was_fenced, fence = bool(fence), _fence_after(line, fence)
                if not was_fenced and not fence:
                    document.prose.append(number)
            continue
        closes, name = bool(marker[1]), marker[2].lower()
        if closes and opened and opened[0] == name:
            document.blocks.append((name, Span(opened[1], number + 1)))
        elif opened or closes:
            _note_unpaired(document, *(opened or (name, number)), end=number)
        opened = None if closes else (name, number)
    if opened:
        _note_unpaired(document, *opened, end=len(document.lines))
    return document


def _fence_after(line: str, fence: str) -> str:
    found = _FENCE.match(line)
    if not fence:
        return found[1] if found else ""
    return "" if found and found[1].startswith(fence) and line.strip() == found[1] else fence


def _note_unpaired(document: Document, name: str, line: int, end: int) -> None:
    document.prose += range(line + 1, end)
    document.fault = document.fault or (
        f"{line + 1}: the marker of the block '{name}' has lost its pair, so generated text cannot be told from "
        f"yours; put <!-- retro:{name} --> and <!-- /retro:{name} --> on lines of their own around it, or remove both."
    )


def read_any_draft(path: Path) -> Document:
    """For a draft that is only read: text after an unpaired marker counts as the person's."""
    document = parse(read_text(path))
    version = (document.stamp() or {}).get("schema", "")
    check_schema(int(version[:9]) if version.isdecimal() else None, SCHEMA, path)
    return document


def read_document(path: Path) -> Document:
    """For the draft that is about to be rewritten."""
    document = read_any_draft(path)
    if document.fault:
        raise BadInputError(f"{path}:{document.fault}")
    return document
