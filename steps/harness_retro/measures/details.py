"""What the rules, the draft and the report need to know of a period besides its metrics."""

from collections import Counter

from msgspec import Struct

from harness_retro.measures import catalogue
from harness_retro.measures.metric import Metric, Series
from harness_retro.measures.variation import Exposure
from harness_retro.transcripts.sources import Lookalike


class Sighting(Struct, omit_defaults=True, gc=False):
    """Something that happened in a session, `count` times from the moment `at`."""

    session: str
    at: str
    text: str = ""
    count: int = 1
    # Of its record, if it is one.
    id: str = ""


class Day(Struct, array_like=True, gc=False):
    """What the owner did on one day."""

    prompts: int = 0
    candidates: int = 0


class Usage(Struct, array_like=True, gc=False):
    """What one model did on one day."""

    day: str
    # As the metrics name it.
    model: str
    turns: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    # None if the model has no price.
    dollars: float | None


class Gaps(Struct, frozen=True):
    """Why some metrics may be too low, for "What was not measured"."""

    # Turns whose client logged a placeholder in place of the output tokens.
    rough_turns: int
    powershell_calls: int
    sessions_without_start: int
    project_is_absent: bool
    # What is taken for code while the project is absent.
    code_folders: list[str]
    memory_is_absent: bool
    # Release 0.1.0 stored them, and their transcripts are gone.
    sessions_without_log: int
    lookalikes: list[Lookalike]


class Details(Struct, frozen=True):
    # By session: its first moment in the period. One of which only subagents are left has none.
    starts: dict[str, str]
    # By the path of each metric that is counted per session and is no breakdown.
    series: dict[str, dict[str, int]]
    # By session.
    start_contexts: dict[str, int]
    # The earliest day first.
    usage: list[Usage]
    days: dict[str, Day]
    # By hook: its refusals that lack the block marker.
    unmarked: dict[str, int]
    rereads: list[Sighting]
    stalls: list[Sighting]
    has_codegraph: bool

    def series_of(self, metric: Metric[int]) -> Series:
        return self.series.get(metric.path, {})

    @property
    def exposure(self) -> Exposure:
        of = self.series_of
        return {
            "session": dict.fromkeys(self.starts, 1),
            "prompt": of(catalogue.prompts),
            "call": of(catalogue.tool_calls),
            "block": of(catalogue.hook_blocks),
            "launch": of(catalogue.subagents),
            "read": Counter(of(catalogue.code_reads)) + Counter(of(catalogue.codegraph_explores)),
        }
