"""What people and earlier runs wrote in a draft: its sections, findings and backlog."""

import re
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.measures.metrics_file import Direction
from harness_retro.retros.boxes import Box, box_in
from harness_retro.retros.document import Document, Span

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
NUMBER = re.compile(r"(?<![\w-])RT-(\d{1,9})\b", re.IGNORECASE)
_ANY_NUMBER = re.compile(r"RT-\d+", re.IGNORECASE)
# In emphasis, in a code span or as the text of a link, if need be.
_LEADING_ID = re.compile(r"[*_`\[]{0,3}(RT-\d{1,9})\b[*_`]*(?:\](?:\([^()]*\))?)?[*_`.:]*\s*", re.IGNORECASE)
_KEY = re.compile(r"<!--\s*key:\s*([^\s<>]+)\s*-->", re.IGNORECASE)
_WATCH = re.compile(r"[\s*_-]*Watch[*_]*:[*_]*\s*(?:`([^`]+)`|(\S+))", re.IGNORECASE)
_SHOULD_GO = r"[\s*_,:(—–-]*+(?:(?:should|must|goes) (?:go )?)?"
_UP = re.compile(rf"{_SHOULD_GO}(?:(?:up|higher|rise|вверх|выше|рост)\b|↑)", re.IGNORECASE)
_DOWN = re.compile(rf"{_SHOULD_GO}(?:(?:down|lower|fall|вниз|ниже)\b|↓)", re.IGNORECASE)
_STARTS_A_BLOCK = re.compile(r"\s*(?:(?:[-*+]|\d{1,9}[.)])\s|[#>|<]|```|~~~|---)")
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
    # What stands in its box.
    mark: str


class Renumbered(Struct, frozen=True):
    """A finding whose heading the owner has given another number."""

    id: str
    block: Span


def ids_in(text: str) -> set[str]:
    return {f"RT-{number}" for number in NUMBER.findall(text)}


def number_of(finding_id: str) -> int:
    return int(finding_id.removeprefix("RT-"))


def leading_id(text: str) -> str | None:
    found = _LEADING_ID.match(text)
    return found[1].upper() if found else None


def with_id(text: str, finding_id: str) -> str:
    """The text with this in place of its first `RT-n`."""
    return _ANY_NUMBER.sub(finding_id, text, count=1)


def is_rewording(one: str, other: str) -> bool:
    """Whether two items differ by added words, or in at most one word of four. Their numbers do not count."""
    ours, theirs = (set(re.findall(r"\w+", with_id(text, "").casefold())) for text in (one, other))
    return ours == theirs or len(ours & theirs) >= max(2, 0.75 * min(len(ours), len(theirs)))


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


def owners_text(finding: WrittenFinding, document: Document) -> list[str]:
    """What stands above the finding's generated block and what below it, or all of its text if it has no such block.

    The heading is left out, and so is what a `Watch:` line says to the next retro.
    """
    block = next(
        (it for name, it in document.blocks if name.startswith("rt-") and finding.start < it.start < finding.end), None
    )
    ends = [(finding.start + 1, block.start), (block.end, finding.end)] if block else [(finding.start + 1, finding.end)]
    return ["\n".join(map(_without_watch, document.lines[start:end])) for start, end in ends]


def _without_watch(line: str) -> str:
    if not (watch := _WATCH.match(line)) or not (watch[1] or watch[2]).strip().startswith(("metrics.", "sources.")):
        return line
    direction = _UP.match(line, watch.end()) or _DOWN.match(line, watch.end())
    return line[(direction or watch).end() :].lstrip(" *_,.:;)—–-")


def ids_by_key(document: Document) -> dict[str, str]:
    """Where two headings have one key, the first holds."""
    ids: dict[str, str] = {}
    for finding in findings(document):
        if finding.key:
            ids.setdefault(finding.key, finding.id)
    return ids


def renumbered(document: Document) -> dict[str, Renumbered]:
    """By the old number, which the markers of the finding's block still have."""
    blocks = {span.start: (name.upper(), span) for name, span in document.blocks if NUMBER.fullmatch(name)}
    changes, unchanged = {}, set()
    for finding in findings(document):
        own = [blocks[line] for line in range(finding.start, finding.end) if line in blocks]
        if any(name == finding.id for name, _ in own) or (finding.key and not own):
            unchanged.add(finding.id)
        elif own and finding.key:
            changes[own[0][0]] = Renumbered(finding.id, own[0][1])
    # A finding has not moved if it was copied to make another, or if a heading was put between it and its block.
    return {old: change for old, change in changes.items() if old not in unchanged}


def backlog(document: Document) -> list[BacklogItem]:
    """The items, each with the number that its finding has now."""
    items = written_items(document)
    moves = moves_of(items, document)
    return [replace(it, id=moves[it.id], text=with_id(it.text, moves[it.id])) if it.id in moves else it for it in items]


def moves_of(items: list[BacklogItem], document: Document) -> dict[str, str]:
    """The new number of the items that were left with an old one. One that has items already needs no more."""
    taken, moves = {item.id for item in items}, {}
    old_of = {change.id: old for old, change in renumbered(document).items() if old in taken}
    for new in old_of.keys() - taken:
        # When 2 has become 3, its number is free for what was 1.
        while new in old_of:
            moves[old_of[new]], new = new, old_of[new]
    return moves


def written_items(document: Document) -> list[BacklogItem]:
    """Checkboxes that start with a finding's number, and all those of the backlog section.

    What is nested in an open item is part of it. An open box under a ticked one is an item of its own.
    """
    homes = [section for section in sections(document) if section.name in _BACKLOG_TITLES]
    if (block := document.block("backlog")) and (home := section_by_line(document)[block.start]):
        homes.append(home)
    at_home = {line for home in homes for line in range(home.start, home.end)}
    items: list[BacklogItem] = []
    for number in document.prose:
        box = box_in(document.lines[number])
        if not box or (items and number < items[-1].end and not items[-1].is_done):
            continue
        if (finding := leading_id(box.text)) or number in at_home:
            end = _end_of_item(document.lines, number, box)
            items.append(BacklogItem(number, end, finding, box.text, box.is_ticked, box.mark))
    return items


def _end_of_item(lines: list[str], start: int, box: Box) -> int:
    """An item goes on through indented lines, and through a line that merely wraps."""
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line.strip():
            continue
        is_a_box = box_in(line) is not None
        if box.is_ticked and is_a_box:
            break
        wraps = number == end and not is_a_box and not _STARTS_A_BLOCK.match(line)
        if not (wraps or line[: box.indent + 1].isspace()):
            break
        end = number + 1
    return end
