"""Sessions begin with markedly more context than before, and every turn pays for it.

"Before" is the last retro or, in a first one, the period's earliest sessions.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from msgspec import Struct

from harness_retro.core.period import as_moment
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Code, Line, Listed, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.measures.changes import was_counted_differently

_CHARACTERS_A_TOKEN = 4
# Sessions at each end of a period, for a growth within it to be more than chance.
_LEAST_AT_AN_END = 4
_PARTS_SHOWN = 6
# What the client loads at a session's start and writes down. It does not write down `CLAUDE.md`.
_LISTINGS = ("skills", "agents", "mcp-instructions", "hook-context")


class LeastGrowth(Struct, frozen=True):
    percent: int
    tokens: int


class _Part(Struct, frozen=True):
    name: Code | Phrase
    tokens: int
    growth: int
    line: Line | None = None


def find(observed: Observed) -> Iterator[Proposal]:
    starts, contexts = observed.details.starts, observed.details.start_contexts
    ordered, least = (
        sorted(contexts, key=starts.__getitem__),
        observed.settings.get("findings.start_context", LeastGrowth),
    )
    end = max(_LEAST_AT_AN_END, len(ordered) // 4)
    early, late, path = ordered[:end], ordered[-end:], catalogue.median_start_context.path
    if previous := observed.previous:
        if was_counted_differently(observed.metrics, previous, path) or not ordered:
            return
        before, now = previous.number(path) or 0, observed.metrics.number(path) or 0
        since = as_moment(previous.provenance.last_record) or starts[ordered[0]]
    elif len(ordered) >= 2 * end:
        before, now, since = (
            median(map(contexts.__getitem__, early)),
            median(map(contexts.__getitem__, late)),
            starts[early[-1]],
        )
    else:
        return
    if not (before and now and now - before >= max(least.tokens, before * least.percent / 100)):
        return
    parts = sorted([*_files(observed, since), *_listings(observed, early, late)], key=lambda it: -it.tokens)
    grown = max((it for it in parts if it.growth > 0), key=lambda it: it.growth, default=None)
    # Within one period a new client or model is the likelier cause, unless a part of the harness explains much of it.
    if previous or (grown and 3 * grown.growth >= now - before) or "start-context" in observed.numbered_keys:
        sessions = sorted(ordered if previous else late, key=lambda it: (-contexts[it], starts[it]))
        yield Proposal(
            [Case(session, starts[session], values={"tokens": contexts[session]}) for session in sessions],
            values=_values(round(before), round(now), parts, grown),
            variant=f"{'' if previous else 'within'} {'explained' if grown else ''}",
            cost=Cost(dollars=_dollars(now - before, sessions, observed)),
            lines=[grown.line] if grown and grown.line else [],
        )


def _values(before: int, now: int, parts: list[_Part], grown: _Part | None) -> Values:
    shown = [it for it in parts if it.tokens][:_PARTS_SHOWN]
    rest = _Part(Phrase("rest"), max(0, now - sum(it.tokens for it in shown)), 0)
    return {
        "before": before,
        "now": now,
        "parts": Listed("part", [{"name": it.name, "tokens": it.tokens} for it in (*shown, rest)]),
        "grown": grown.name if grown else Text(""),
        "growth": grown.growth if grown else 0,
    }


def _files(observed: Observed, since: str) -> Iterator[_Part]:
    """A file's growth is that of its lines that are younger than `since`, so a rewritten line counts as new."""
    for it in observed.guidance.at_start:
        young = [number for number, date in enumerate(it.dates, 1) if date and date > since]
        growth = _tokens(sum(len(it.lines[number - 1]) + 1 for number in young))
        line = Line(it.place_of(young[0]), it.lines[young[0] - 1]) if young else None
        yield _Part(Code(it.place.file), _tokens(sum(len(text) + 1 for text in it.lines)), growth, line)


def _listings(observed: Observed, early: Sequence[str], late: Sequence[str]) -> Iterator[_Part]:
    """Older clients write none of them down, so a listing that the early sessions lack has not grown."""
    characters = defaultdict[str, defaultdict[str, int]](lambda: defaultdict(int))
    for it in observed.highlights.loads:
        if it.is_at_start and it.kind in _LISTINGS:
            characters[it.kind][it.session] += it.characters
    recorded = {session for sizes in characters.values() for session in sizes}
    for kind, sizes in characters.items():
        now, then = (median([sizes[it] for it in some if it in recorded] or [-1]) for some in (late, early))
        yield _Part(Phrase(kind), _tokens(max(0, now)), _tokens(now - then) if then > 0 else 0)


def _tokens(characters: float) -> int:
    return int(round(characters / _CHARACTERS_A_TOKEN, -1))


def _dollars(growth: float, sessions: Sequence[str], observed: Observed) -> float:
    """The share of the period's cost that falls to these tokens, which every turn of these sessions reads again."""
    turns = observed.details.series_of(catalogue.turns)
    read = sum(it.input + it.cache_read + it.cache_write for it in observed.details.tokens.values())
    total = observed.metrics.number(catalogue.cost.path) or 0
    return min(1.0, growth * sum(turns.get(it, 0) for it in sessions) / read) * total if read else 0


RULE = Rule(
    find=find,
    watches=catalogue.median_start_context.path,
    phrases={
        "title": "Sessions start with more context",
        "counts": "The median over {sessions:session} is {now:token}, against {before} at the last retro.",
        "counts/within": "The median over the last {sessions:session} is {now:token}, against {before} in the first.",
        "example": "{when}: {tokens:token}",
        "note": "In tokens, at four characters each, it is made of: {parts}.",
        "part": "{name} {tokens}",
        "skills": "the list of skills",
        "agents": "the list of agents",
        "mcp-instructions": "the instructions of MCP servers",
        "hook-context": "what hooks add at the start",
        "rest": "the client's own prompt, the tools and all else",
        "change": (
            "Run `/context` in a new session to see what loads, and turn off the MCP servers and plugins that this "
            "project does not use. Another model or a new client can add to it too."
        ),
        "change/explained": (
            "Trim {grown}, which grew most, by about {growth:token}. What few sessions need belongs in a skill or a "
            "rule with `paths`, and a plugin that this project does not use can be turned off."
        ),
        "action": "Find what grew in the start context, and trim it",
    },
)
