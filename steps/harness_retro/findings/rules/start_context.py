"""Sessions begin with markedly more context than at the last retro, and every turn pays for it."""

from collections.abc import Iterator

from msgspec import Struct

from harness_retro.findings.finding import Case, Proposal
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue
from harness_retro.measures.changes import was_counted_differently


class LeastGrowth(Struct, frozen=True):
    percent: int
    tokens: int


def find(observed: Observed) -> Iterator[Proposal]:
    median, previous = catalogue.median_start_context.path, observed.previous
    if previous is None or was_counted_differently(observed.metrics, previous, median):
        return
    before, now = round(previous.number(median) or 0), round(observed.metrics.number(median) or 0)
    least = observed.settings.get("findings.start_context", LeastGrowth)
    if before and now and now - before >= max(least.tokens, before * least.percent / 100):
        starts, contexts = observed.details.starts, observed.details.start_contexts
        largest = sorted(contexts, key=lambda session: (-contexts[session], starts[session]))
        cases = [Case(session, starts[session], values={"tokens": contexts[session]}) for session in largest]
        yield Proposal(cases, values={"before": before, "now": now})


RULE = Rule(
    find=find,
    watches=catalogue.median_start_context.path,
    phrases={
        "title": "Sessions start with more context",
        "counts": "The median over {sessions:session} is {now:token}, against {before} at the last retro.",
        "example": "{when}: {tokens:token}",
        "change": (
            "Run `/context` in a new session to see what loads. Move seldom-used parts of `CLAUDE.md` into skills, "
            "and turn off MCP servers that this project does not use. Another model or a new client can add to it "
            "too."
        ),
        "action": "Find what grew in the start context, and trim it",
    },
)
