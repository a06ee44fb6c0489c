"""Sessions begin with markedly more context than before, and every turn pays for it.

"Before" is the last retro or, in a first one, the period's earliest sessions.
"""

from collections.abc import Iterator
from statistics import median

from msgspec import Struct

from harness_retro.core.period import as_moment
from harness_retro.findings import context
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Case, Proposal, Text
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.measures.changes import was_counted_differently

# Sessions at each end of a period, for a growth within it to be more than chance.
_LEAST_AT_AN_END = 4


class LeastGrowth(Struct, frozen=True):
    percent: int
    tokens: int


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
    parts = context.parts_of(observed, since, early, late)
    grown = max((it for it in parts if it.growth > 0), key=lambda it: it.growth, default=None)
    # Within one period a new client or model is the likelier cause, unless a part of the harness explains much of it.
    if previous or (grown and 3 * grown.growth >= now - before) or "start-context" in observed.numbered_keys:
        sessions = sorted(ordered if previous else late, key=lambda it: (-contexts[it], starts[it]))
        yield Proposal(
            [Case(session, starts[session], values={"tokens": contexts[session]}) for session in sessions],
            values={
                "before": round(before),
                "now": round(now),
                "parts": context.listed(parts, round(now)),
                "grown": grown.name if grown else Text(""),
                "growth": grown.growth if grown else 0,
            },
            variant=f"{'' if previous else 'within'} {'explained' if grown else ''}",
            cost=Cost(dollars=context.dollars_of(now - before, sessions, observed)),
            lines=[grown.line] if grown and grown.line else [],
        )


RULE = Rule(
    find=find,
    watches=catalogue.median_start_context.path,
    phrases={
        "title": "Sessions start with more context",
        "counts": "The median over {sessions:session} is {now:token}, against {before} at the last retro.",
        "counts/within": "The median over the last {sessions:session} is {now:token}, against {before} in the first.",
        "example": "{when}: {tokens:token}",
        "note": "In tokens, at four characters each, it is made of: {parts}.",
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
