"""For the rules about context: what a session starts with, and what that costs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from msgspec import Struct

from harness_retro.findings.finding import Code, Line, Listed, Phrase
from harness_retro.findings.rule import Observed
from harness_retro.measures import catalogue

_CHARACTERS_A_TOKEN = 4
_PARTS_SHOWN = 6
# What the client loads at a session's start and writes down. It does not write down `CLAUDE.md`.
_LISTINGS = ("skills", "agents", "mcp-instructions", "hook-context")


class Part(Struct, frozen=True):
    name: Code | Phrase
    tokens: int
    growth: int
    line: Line | None = None


def parts_of(observed: Observed, since: str, early: Sequence[str], late: Sequence[str]) -> list[Part]:
    """The largest first. Growth is from the moment `since` for files, and from the `early` sessions for the rest."""
    return sorted([*_files(observed, since), *_listings(observed, early, late)], key=lambda it: -it.tokens)


def listed(parts: Sequence[Part], total: int) -> Listed:
    shown = [it for it in parts if it.tokens][:_PARTS_SHOWN]
    rest = Part(Phrase("context.rest"), max(0, total - sum(it.tokens for it in shown)), 0)
    return Listed("context.part", [{"name": it.name, "tokens": it.tokens} for it in (*shown, rest)])


def _files(observed: Observed, since: str) -> Iterator[Part]:
    """A file's growth is that of its lines that are younger than `since`, so a rewritten line counts as new."""
    for it in observed.guidance.at_start:
        young = [number for number, date in enumerate(it.dates, 1) if date and date > since]
        growth = tokens_of(size_of([it.lines[number - 1] for number in young]))
        line = Line(it.place_of(young[0]), it.lines[young[0] - 1]) if young else None
        yield Part(Code(it.place.file), tokens_of(size_of(it.lines)), growth, line)


def _listings(observed: Observed, early: Sequence[str], late: Sequence[str]) -> Iterator[Part]:
    """Older clients write none of them down, so a listing that the early sessions lack has not grown."""
    characters = defaultdict[str, defaultdict[str, int]](lambda: defaultdict(int))
    for it in observed.highlights.loads:
        if it.is_at_start and it.kind in _LISTINGS:
            characters[it.kind][it.session] += it.characters
    recorded = {session for sizes in characters.values() for session in sizes}
    for kind, sizes in characters.items():
        now, then = (median([sizes[it] for it in some if it in recorded] or [-1]) for some in (late, early))
        yield Part(Phrase(f"context.{kind}"), tokens_of(max(0, now)), tokens_of(now - then) if then > 0 else 0)


def size_of(lines: Sequence[str]) -> int:
    """In characters, with the line ends."""
    return sum(map(len, lines)) + len(lines)


def tokens_of(characters: float) -> int:
    return int(round(characters / _CHARACTERS_A_TOKEN, -1))


def dollars_of(tokens: float, sessions: Sequence[str], observed: Observed) -> float:
    """The share of the period's cost that falls to these tokens, which every turn of these sessions reads again."""
    turns = observed.details.series_of(catalogue.turns)
    read = sum(it.input + it.cache_read + it.cache_write for it in observed.details.usage)
    total = observed.metrics.number(catalogue.cost.path) or 0
    return min(1.0, tokens * sum(turns.get(it, 0) for it in sessions) / read) * total if read else 0
