"""What people and earlier runs wrote in a draft: its sections, findings and backlog."""

import re
from urllib.parse import unquote

from harness_retro.measures.metrics_file import Direction
from harness_retro.retros.document import Document, Span

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_NUMBER = re.compile(r"(?<![\w-])RT-(\d{1,9})\b", re.IGNORECASE)
_LEADING_ID = re.compile(r"[*_`]{0,2}(RT-\d{1,9})\b[*_`.:]*\s*", re.IGNORECASE)
_KEY = re.compile(r"<!--\s*key:\s*([^\s<>]+)\s*-->", re.IGNORECASE)
_WATCH = re.compile(r"[\s*_-]*Watch[*_]*:[*_]*\s*(?:`([^`]+)`|(\S+))", re.IGNORECASE)
_SHOULD_GO = r"[\s*_,:(—–-]*+(?:(?:should|must|goes) (?:go )?)?"
_UP = re.compile(rf"{_SHOULD_GO}(?:(?:up|higher|rise|вверх|выше|рост)\b|↑)", re.IGNORECASE)
_DOWN = re.compile(rf"{_SHOULD_GO}(?:(?:down|lower|fall|вниз|ниже)\b|↓)", re.IGNORECASE)
_BULLET = r"(\s*)(?:[-*+]|\d{1,9}[.)])\s+"
_ITEM = re.compile(rf"{_BULLET}\[([ xXхХ])\]\s+(\S.*)")
_STARTS_A_BLOCK = re.compile(rf"{_BULLET}|\s*(?:[#>|<]|```|~~~|---)")
_BACKLOG_TITLES = ("backlog", "бэклог")


class Section(Span, frozen=True):
    level: int
    title: str

    @property
    def name(self) -> str:
        """The title for comparing: `## **BACKLOG:** ##` is `## Backlog`."""
        return " ".join(self.title.lower().split()).strip("#*_: ")


class WrittenFinding(Span, frozen=True):
    id: str
    title: str
    key: str | None
    # A path in the metrics file.
    watch: str | None
    # The way in which that value is meant to go.
    direction: Direction


class BacklogItem(Span, frozen=True):
    id: str | None
    text: str
    is_done: bool


def ids_in(text: str) -> set[str]:
    return {f"RT-{number}" for number in _NUMBER.findall(text)}


def number_of(finding_id: str) -> int:
    return int(finding_id.removeprefix("RT-"))


def highest_number(document: Document) -> int:
    """Blocks are left out: they quote transcripts, which may say anything."""
    return max(map(int, _NUMBER.findall("\n".join(document.outside_blocks()))), default=0)


def sections(document: Document) -> list[Section]:
    found: list[Section] = []
    ends = [len(document.lines)] * 7
    for number in reversed(document.prose):
        if heading := _HEADING.match(document.lines[number]):
            level = len(heading[1])
            found.append(Section(number, ends[level], level, heading[2].strip()))
            ends[level:] = [number] * (7 - level)
    return found[::-1]


def section_by_line(document: Document) -> list[Section | None]:
    """For each line, the innermost section that holds it, findings aside."""
    around: list[Section | None] = [None] * len(document.lines)
    for section in sections(document):
        if not _LEADING_ID.match(section.title):
            around[section.start + 1 : section.end] = [section] * (section.end - section.start - 1)
    return around


def findings(document: Document) -> list[WrittenFinding]:
    """A later heading with the same number, such as a decision on the finding, is not another one."""
    found: dict[str, WrittenFinding] = {}
    for section in sections(document):
        if (number := _LEADING_ID.match(section.title)) and number[1].upper() not in found:
            key = _KEY.search(section.title)
            watch = next(filter(None, map(_WATCH.match, document.lines[section.start : section.end])), None)
            found[number[1].upper()] = WrittenFinding(
                section.start,
                section.end,
                id=number[1].upper(),
                title=_KEY.sub("", section.title[number.end() :]).strip(),
                key=unquote(key[1]) if key else None,
                watch=(watch[1] or watch[2]).strip() if watch else None,
                direction="up" if watch and _UP.match(watch.string, watch.end()) else "down",
            )
    return list(found.values())


def body_of(finding: WrittenFinding, document: Document) -> str:
    """Its text, less the heading and what a `Watch:` line says to the next retro."""
    lines = document.lines[finding.start + 1 : finding.end]
    for number, line in enumerate(lines):
        if watch := _WATCH.match(line):
            direction = _UP.match(line, watch.end()) or _DOWN.match(line, watch.end())
            lines[number] = line[(direction or watch).end() :].lstrip(" *_,.:;)—–-")
            break
    return "\n".join(lines)


def ids_by_key(document: Document) -> dict[str, str]:
    """Where two headings have one key, the first holds."""
    ids: dict[str, str] = {}
    for finding in findings(document):
        if finding.key:
            ids.setdefault(finding.key, finding.id)
    return ids


def backlog(document: Document) -> list[BacklogItem]:
    """Checkboxes that start with a finding's number, and all those of the backlog section.

    What is nested in an open item is part of it. An open box under a ticked one is an item of its own.
    """
    homes = [section for section in sections(document) if section.name in _BACKLOG_TITLES]
    if (block := document.block("backlog")) and (home := section_by_line(document)[block.start]):
        homes.append(home)
    at_home = {line for home in homes for line in range(home.start, home.end)}
    items: list[BacklogItem] = []
    for number in document.prose:
        box = _ITEM.match(document.lines[number])
        if not box or (items and number < items[-1].end and not items[-1].is_done):
            continue
        finding = _LEADING_ID.match(box[3])
        if finding or number in at_home:
            is_done = box[2] != " "
            end = _end_of_item(document.lines, number, len(box[1]), is_done)
            items.append(BacklogItem(number, end, finding and finding[1].upper(), box[3].strip(), is_done))
    return items


def _end_of_item(lines: list[str], start: int, indent: int, is_done: bool) -> int:
    """An item goes on through indented lines, and through a line that merely wraps."""
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line.strip():
            continue
        if is_done and _ITEM.match(line):
            break
        if not (line[: indent + 1].isspace() or (number == end and not _STARTS_A_BLOCK.match(line))):
            break
        end = number + 1
    return end
