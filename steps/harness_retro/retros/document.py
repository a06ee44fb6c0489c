"""A draft as people leave it: generated blocks between markers, and their own text around them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema, read_text

SCHEMA = 1

_MARKER = re.compile(r"\s*<!--\s*(/?)\s*retro:([\w.-]+)\s*-->\s*", re.IGNORECASE)
_STAMP = re.compile(r"\s*<!-- retro-draft ([^<>]*)-->\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_NUMBER = re.compile(r"(?<![\w-])RT-(\d{1,9})\b", re.IGNORECASE)
_LEADING_ID = re.compile(r"[*_`]{0,2}(RT-\d{1,9})\b[*_`.:]*\s*", re.IGNORECASE)
_KEY = re.compile(r"<!--\s*key:\s*(\S+)\s*-->", re.IGNORECASE)
_WATCH = re.compile(r"\s*Watch:\s*`([^`]+)`\s*(\w*)", re.IGNORECASE)
_ITEM = re.compile(r"( *)[-*+]\s+\[([ xXхХ])\]\s+(\S.*)")
_BACKLOG_TITLES = ("backlog", "бэклог")


@dataclass(frozen=True)
class Span:
    """Lines `start` up to, but without, `end`."""

    start: int
    end: int


@dataclass(frozen=True)
class Heading(Span):
    """A heading, spanning its whole section."""

    level: int
    text: str


@dataclass(frozen=True)
class WrittenFinding(Span):
    id: str
    title: str
    key: str | None
    watched: str | None
    direction: str | None


@dataclass(frozen=True)
class BacklogItem(Span):
    id: str | None
    text: str
    is_done: bool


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
        lines = (line for _, span in self.blocks for line in self.lines[span.start : span.end])
        found = next(filter(None, map(_STAMP.fullmatch, lines)), None)
        return dict(re.findall(r"(\w+)=(\S*)", found[1])) if found else None

    def highest_number(self) -> int:
        """Blocks are left out: they quote transcripts, which may say anything."""
        return max(map(int, _NUMBER.findall("\n".join(self.outside_blocks()))), default=0)

    def headings(self) -> list[Heading]:
        headings: list[Heading] = []
        ends = [len(self.lines)] * 7
        for number in reversed(self.prose):
            if found := _HEADING.match(self.lines[number]):
                level = len(found[1])
                headings.append(Heading(number, ends[level], level, found[2].strip()))
                ends[level:] = [number] * (7 - level)
        return headings[::-1]

    def section_at(self, line: int) -> Heading | None:
        """The innermost section that holds the line, findings aside."""
        around = (heading for heading in self.headings() if heading.start < line < heading.end)
        return next((heading for heading in reversed(list(around)) if not _LEADING_ID.match(heading.text)), None)

    def findings(self) -> list[WrittenFinding]:
        findings = []
        for heading in self.headings():
            if found := _LEADING_ID.match(heading.text):
                key = _KEY.search(heading.text)
                watch = next(filter(None, map(_WATCH.match, self.lines[heading.start : heading.end])), None)
                findings.append(
                    WrittenFinding(
                        heading.start,
                        heading.end,
                        id=found[1].upper(),
                        title=_KEY.sub("", heading.text[found.end() :]).strip(),
                        key=unquote(key[1]) if key else None,
                        watched=watch[1].strip() if watch else None,
                        direction=watch[2].lower() if watch else None,
                    )
                )
        return findings

    def backlog(self) -> list[BacklogItem]:
        """Checkboxes that start with a finding's number, and all those of the backlog section."""
        sections: list[Span] = [heading for heading in self.headings() if heading.text.lower() in _BACKLOG_TITLES]
        if (block := self.block("backlog")) and (section := self.section_at(block.start)):
            sections.append(section)
        items: list[BacklogItem] = []
        for number in self.prose:
            found = _ITEM.match(self.lines[number])
            if not found or (items and number < items[-1].end):
                continue
            finding = _LEADING_ID.match(found[3])
            if finding or any(section.start < number < section.end for section in sections):
                end = self._end_of_item(number, indent=len(found[1]))
                items.append(
                    BacklogItem(number, end, finding and finding[1].upper(), found[3].strip(), found[2] != " ")
                )
        return items

    def _end_of_item(self, start: int, indent: int) -> int:
        end = start + 1
        while end < len(self.lines) and self.lines[end].strip() and self.lines[end][: indent + 1].isspace():
            end += 1
        return end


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
