"""What a rule is given, and what it consists of. The rules themselves are in rules/, one file each."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Literal

from msgspec import Struct

from harness_retro.checks.counts import CheckCount
from harness_retro.core.settings import Settings
from harness_retro.findings.finding import Case, Proposal
from harness_retro.findings.guidance import Guidance
from harness_retro.findings.hook_history import HookProgram, hook_programs
from harness_retro.findings.recency import Recency, StoppedSettings
from harness_retro.findings.speech import Speech
from harness_retro.findings.themes import Theme
from harness_retro.harness.contents import Harness
from harness_retro.language.terms import Vocabulary
from harness_retro.measures import catalogue
from harness_retro.measures.details import Details, Sighting
from harness_retro.measures.labelled import Labelled
from harness_retro.measures.measuring import catalogue_per
from harness_retro.measures.metric import Metric, Per
from harness_retro.measures.metrics_file import Direction, MetricsFile
from harness_retro.repos.checklist import Leftover
from harness_retro.transcripts.events import SessionCalls, SessionDigest, Setbacks
from harness_retro.transcripts.highlights import Cause, Highlights, Loaded, Mishap

# Followed by a finding's key, this is the path of the count of its cases.
REPEATS = f"{catalogue.repeats.path}."


class Observed(Struct, frozen=True, dict=True):
    """All that is known of a period."""

    # Those that need no labels.
    metrics: MetricsFile
    # Of the retro before, if there is one.
    previous: MetricsFile | None
    details: Details
    setbacks: Setbacks
    sessions: list[SessionDigest]
    speech: Speech
    # These take long to read.
    read_calls: Callable[[], Iterable[SessionCalls]]
    highlights: Highlights
    harness: Harness
    # Those of the settings, and those that the retro has drawn from the instructions.
    checks: list[CheckCount]
    labelled: Labelled
    leftovers: list[Leftover]
    # The keys of the findings that have a number already, from this retro or an earlier one.
    numbered_keys: list[str]
    # Of those, the ones that an earlier retro has left open, and the ones whose headings stay in this retro's
    # draft whatever else needs room: the owner has edited it, or it had more than the limit already.
    open_keys: list[str]
    drafted_keys: list[str]
    # Relative to the harness.
    corpus_file: str
    settings: Settings

    @property
    def vocabulary(self) -> Vocabulary:
        return self.speech.vocabulary

    @cached_property
    def guidance(self) -> Guidance:
        return Guidance(self.harness, self.vocabulary)

    @cached_property
    def recency(self) -> Recency:
        return Recency(self.details.starts, self.settings.get("findings.stopped", StoppedSettings))

    @cached_property
    def failures(self) -> list[tuple[Mishap, Cause]]:
        """The calls that failed for a cause that will be met again, oldest first."""
        return [(it, it.cause) for it in self.highlights.mishaps if it.cause]

    @cached_property
    def hook_programs(self) -> list[HookProgram]:
        return hook_programs(self.sessions, self.highlights.hooks)

    @cached_property
    def skill_listings(self) -> list[Loaded]:
        """The lists of skills that sessions got at their start. Older clients do not record them."""
        return [it for it in self.highlights.loads if it.kind == "skills" and it.is_at_start]

    @cached_property
    def offered_skills(self) -> list[str]:
        """Those that the latest session was told of, plugins' skills among them."""
        return self.skill_listings[-1].names.split("\n") if self.skill_listings else []

    def was_dealt_with(self, theme: Theme) -> bool:
        """Whether the harness got a line about it after the owner last said it, and some sessions have passed since."""
        last = max(it.prompt.at for it in theme.clauses)
        return self.recency.has_held(self.guidance.taken_up(theme.mark, last), last)

    def subjects_of(self, rule: str) -> list[str]:
        """Of the rule's findings that have a number."""
        keys = (key.partition("/") for key in self.numbered_keys)
        return list(dict.fromkeys(subject for name, _, subject in keys if name == rule and subject))

    def cases_of(self, metric: Metric[int]) -> list[Case]:
        """For any metric that is counted per session: a case for each session that has some, the largest first."""
        starts, counts = self.details.starts, self.details.series_of(metric)
        return largest_first(Sighting(it, starts[it], count=count) for it, count in counts.items() if it in starts)


class Rule(Struct, frozen=True, kw_only=True):
    find: Callable[[Observed], Iterable[Proposal]]
    # In English: `title`, `counts`, `change` and `action`, the backlog's line; optionally `example` and `note`.
    # Other languages have them in the group `rule-<name>` of their phrases.
    phrases: Mapping[str, str]
    # The path of a metric, which may hold `{subject}`. By default a finding watches the count of its own cases.
    watches: str = REPEATS + "{key}"
    direction: Direction = "down"
    each_case_costs: Literal["prompts", "failed_calls", "sessions"] | None = None
    # It is a fault of the harness as it is now, so it has not stopped just because no session met it lately.
    is_standing: bool = False
    # A better rule has taken its place. It only keeps up the findings that it raised in an earlier release.
    is_retired: bool = False
    # Somebody vouched for each of its cases, so none of its findings is dropped to make room for others.
    is_from_labels: bool = False
    # Where the watched metric also counts other subjects: says whether it does so in these two periods.
    # The verdict then goes by the finding's own cases.
    is_diluted: Callable[[str, MetricsFile, MetricsFile], bool] | None = None

    # The rest is about the count of a finding's own cases, and means what it does in the catalogue of metrics.
    per: Per | None = "call"
    version: int = 1
    # Settings, and metrics whose way of counting the cases inherit.
    shaped_by: tuple[str | Metric[object], ...] = ()
    # The cases of these subjects, if their count is of more than those that `find` gives.
    all_cases: Callable[[Observed, list[str]], Mapping[str, list[Case]]] | None = None

    @property
    def counts_own_cases(self) -> bool:
        return self.watches.startswith(REPEATS) or self.is_diluted is not None


def rule_named(name: str) -> Rule:
    rule: Rule = import_module(f"harness_retro.findings.rules.{name.replace('-', '_')}").RULE
    return rule


class Rules:
    """Those that `findings.rules` of pipeline.yaml lists."""

    def __init__(self, settings: Settings) -> None:
        self.by_name = {name: rule_named(name) for name in settings.get("findings.rules", dict[str, object])}

    def of(self, key: str) -> Rule | None:
        """None for a key that the owner made up."""
        return self.by_name.get(key.partition("/")[0])

    def per_of(self, path: str) -> Per | None:
        """What the value at a path of the metrics file is compared per."""
        rule = self.of(path.removeprefix(REPEATS)) if path.startswith(REPEATS) else None
        return rule.per if rule else catalogue_per(path)


def largest_first(sightings: Iterable[Sighting]) -> list[Case]:
    ordered = sorted(sightings, key=lambda sighting: (-sighting.count, sighting.at))
    return [Case(it.session, it.at, it.count, quote=it.text, id=it.id) for it in ordered]
