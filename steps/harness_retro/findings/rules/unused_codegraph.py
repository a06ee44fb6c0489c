"""The project has codegraph, but the agent reads and searches the code instead of asking it."""

from collections.abc import Iterator

from harness_retro.findings import patching
from harness_retro.findings.finding import Proposal
from harness_retro.findings.rule import Observed, Rule
from harness_retro.measures import catalogue


def find(observed: Observed) -> Iterator[Proposal]:
    metrics, least_percent = observed.metrics, observed.settings.get("findings.codegraph.percent", int)
    explores, reads = metrics[catalogue.codegraph_explores], metrics[catalogue.code_reads]
    is_there = observed.details.has_codegraph or metrics[catalogue.codegraph_inits] or explores
    if is_there and 100 * explores < least_percent * (explores + reads):
        edits = patching.adding_a_line(observed, observed.guidance.main_file, "line")
        yield Proposal(observed.cases_of(catalogue.code_reads), values={"explore": explores}, edits=edits)


RULE = Rule(
    find=find,
    watches=catalogue.explore_share.path,
    direction="up",
    phrases={
        "title": "Code is read while codegraph lies unused",
        "counts": "The agent read code {count:time} in {sessions:session}, and asked codegraph {explore:time}.",
        "example": "{when}: {count:read}",
        "change": (
            "Say in `CLAUDE.md`, and in the subagents' definitions, that a question about the code starts with "
            "`codegraph explore`. Check that worktrees have an index too."
        ),
        "line": "Start a question about the code with `codegraph explore`, and read files only after that.",
        "action": "Make codegraph the first step in reading code",
    },
)
