"""The metrics file as a record: writing it, and reading one that any release or any person may have written."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import msgspec
from msgspec import Struct

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.core.files import Json, check_schema, read_json_document
from harness_retro.core.period import Period, is_day, is_timezone
from harness_retro.core.project import Project
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.fingerprints import Fingerprints
from harness_retro.measures.metric import Metric
from harness_retro.measures.variation import Variation
from harness_retro.transcripts.roll import Roll

SCHEMA = 1
SUFFIX = ".metrics.json"

Number = int | float
# A breakdown has a number for each part, or as `false_blocks.by_hook` does, several.
Parts = dict[str, Number | dict[str, Number | None] | None]
Value = Number | Parts | None
Direction = Literal["down", "up"]
Outcome = Literal["improved", "worse", "no-clear-change", "too-little-data"]

_FINDING_ID = re.compile(r"RT-\d{1,9}")
_SHAPES = {"period": dict, "sources": dict, "counting": dict, "findings": list, "project": str, "project_id": str}
_Typed = TypeVar("_Typed")


class Scope(Struct, frozen=True):
    """Which project and days a retro is about. A file that a person wrote may leave any of it out."""

    project: str | None = None
    project_id: str | None = None
    period: Period | None = None

    def is_about(self, project: Project, project_id: str | None) -> bool:
        """By `project_id` where both sides have one, else by path. A file that names no project is anyone's."""
        if project_id and self.project_id:
            return project_id == self.project_id
        return not self.project or paths.normal(self.project) in map(paths.normal, project.spellings)

    def wrong_project_error(self, path: Path, remedy: str) -> BadInputError:
        return BadInputError(
            f"{path} is about another project, {self.project_id or self.project}; {remedy}, "
            "or give both the same project_id if they are one."
        )


class Provenance(Struct, frozen=True):
    """The keys of `sources` that are no numbers."""

    dirs: list[str] = []
    unreadable: dict[str, str] = {}
    history_starts: str | None = None
    first_record: str | None = None
    last_record: str | None = None


class GivenNumber(Struct, frozen=True, omit_defaults=True):
    """An entry of `findings`."""

    id: str
    key: str
    # The retro that gave the number, if this one only saw the finding again.
    open_since: str | None = None


class Verdict(Struct, frozen=True, kw_only=True):
    """docs/formats.md explains the fields."""

    id: str
    verdict: Outcome
    reason: str | None = None
    watch: str
    direction: Direction
    baseline: str | None = None
    per: str | None = None
    before: Number | None = None
    now: Number | None = None
    counts: tuple[Number | None, Number | None] = (None, None)
    sizes: tuple[Number, Number] = (0, 0)


class MetricsFile(Struct, frozen=True):
    scope: Scope = Scope()
    provenance: Provenance = Provenance()
    # By a metric's path. Another release's file may have paths that the catalogue lacks.
    values: dict[str, Value] = {}
    counting: Fingerprints = {}
    variation: Variation = msgspec.field(default_factory=Variation)
    # Only the file that a whole retro keeps has these three.
    findings: list[GivenNumber] | None = None
    verdicts: list[Verdict] | None = None
    # Each has a check's name for its id.
    check_verdicts: list[Verdict] | None = None
    # Empty in a file of an earlier release.
    roll: Roll = {}

    def __getitem__(self, metric: Metric[_Typed]) -> _Typed:
        """For a file that this run wrote. Any other may lack the metric, so ask it for a `number` or for `parts`."""
        return cast(_Typed, self.values[metric.path])

    def number(self, path: str) -> float | None:
        """The value of a metric, or of one part of a breakdown. None if it was not measured."""
        if path not in self.values and (metric := CATALOGUE.find(path)):
            parts, name = self.values.get(metric.path), path[len(metric.path) + 1 :]
            return _rounded(_part(parts, name), path) if isinstance(parts, dict) else None
        return _rounded(self.values.get(path), path)

    def parts(self, path: str) -> dict[str, float] | None:
        """The parts of a breakdown that are not zero. None if it was not measured."""
        if not isinstance(parts := self.values.get(path), dict):
            return None
        figure = metric.main_figure if (metric := CATALOGUE.by_path.get(path)) else None
        counts = {name: it.get(figure) if figure and isinstance(it, dict) else it for name, it in parts.items()}
        return {name: count for name, count in counts.items() if isinstance(count, Number) and count}

    def unmeasured_parts(self, path: str) -> list[str]:
        """The parts of a breakdown that are known to be there, but have no value: models without a price."""
        parts = self.values.get(path)
        return [name for name, value in parts.items() if value is None] if isinstance(parts, dict) else []

    def section(self, name: str) -> Json:
        """`metrics`, or the numbers of `sources`, nested as in the file."""
        nested: Json = {}
        for path, value in self.values.items():
            *groups, key = path.split(".")
            holder = nested
            for group in groups:
                holder = holder.setdefault(group, {})
            holder[key] = value
        return cast(Json, nested[name])

    def as_json(self) -> Json:
        provenance = msgspec.to_builtins(self.provenance)
        kept_only = {"findings": self.findings, "verdicts": self.verdicts, "check_verdicts": self.check_verdicts}
        return {
            "schema": SCHEMA,
            **msgspec.to_builtins(self.scope),
            "sources": {"dirs": provenance["dirs"], **self.section("sources"), **provenance},
            "metrics": self.section("metrics"),
            "counting": self.counting,
            "variation": msgspec.to_builtins(self.variation),
            "roll": self.roll,
            **{key: msgspec.to_builtins(value) for key, value in kept_only.items() if value is not None},
        }


def read_metrics(path: Path) -> MetricsFile:
    """A file is refused if it cannot say whose it is or which numbers it gave. Any other bad value counts as absent."""
    data = read_json_document(path)
    if isinstance(data, dict):
        check_schema(data.get("schema"), SCHEMA, path)
    if fault := _fault(data):
        raise BadInputError(f"{path}: {fault}; name a metrics file that a retro wrote, or restore it from git.")
    sources = data.get("sources") or {}
    numbers = {key: value for key, value in sources.items() if key not in Provenance.__struct_fields__}
    return MetricsFile(
        scope=Scope(data.get("project"), data.get("project_id"), _period(data.get("period") or {})),
        provenance=_converted(sources, Provenance) or Provenance(),
        values=dict([*_leaves(numbers, "sources"), *_leaves(data["metrics"], "metrics")]),
        counting={key: str(value) for key, value in (data.get("counting") or {}).items() if value},
        variation=_converted(data.get("variation"), Variation) or Variation(),
        findings=_converted(data.get("findings"), list[GivenNumber]),
        verdicts=_converted(data.get("verdicts"), list[Verdict]),
        check_verdicts=_converted(data.get("check_verdicts"), list[Verdict]),
        roll=_converted(data.get("roll"), Roll) or {},
    )


def read_if_whole(path: Path) -> MetricsFile | None:
    """For the retro's own kept file. None if it is absent or damaged: `summary` sets that aside, and says so."""
    try:
        return read_metrics(path) if path.exists() else None
    except NewerFormatError:
        raise
    except BadInputError:
        return None


def _fault(data: Any) -> str | None:
    if not isinstance(data, dict) or not isinstance(data.get("metrics"), dict):
        return "it has no 'metrics' object"
    for key, shape in _SHAPES.items():
        if data.get(key) is not None and not isinstance(data[key], shape):
            return f"'{key}' has the wrong type"
    for day in ("since", "until"):
        if (value := (data.get("period") or {}).get(day)) is not None and not is_day(value):
            return f"'period.{day}' is no date"
    numbers = _converted(data.get("findings") or [], list[GivenNumber])
    if numbers is None or not all(_FINDING_ID.fullmatch(number.id) for number in numbers):
        return "an entry of 'findings' lacks its id or key"
    return None


def _converted(value: object, kind: type[_Typed]) -> _Typed | None:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError):
        return None


def _period(period: Mapping[str, str]) -> Period | None:
    timezone = period["timezone"] if is_timezone(str(period.get("timezone"))) else "UTC"
    return Period(period["since"], period.get("until"), timezone) if period.get("since") else None


def _leaves(group: Json, prefix: str, depth: int = 3) -> Iterator[tuple[str, Value]]:
    for key, value in group.items():
        metric = CATALOGUE.by_path.get(path := f"{prefix}.{key}")
        is_breakdown = metric.is_breakdown if metric else key.startswith("by_")
        if isinstance(value, dict) and not is_breakdown and depth > 1:
            yield from _leaves(value, path, depth - 1)
        else:
            yield path, _numbers_only(value, depth=2)


def _numbers_only(value: Any, depth: int) -> Any:
    if isinstance(value, dict) and depth:
        return {key: _numbers_only(item, depth - 1) for key, item in value.items()}
    return value if type(value) in (int, float) and abs(value) < 1e100 else None


def _part(parts: Parts, name: str) -> object:
    """`guard.sh` is a part's name, and `guard.sh.false` one of that part's figures."""
    if name in parts:
        return parts[name]
    outer, _, figure = name.rpartition(".")
    return figures.get(figure) if isinstance(figures := parts.get(outer), dict) else None


def _rounded(value: object, path: str) -> float | None:
    """The half token of a median is noise."""
    if not isinstance(value, Number):
        return None
    return round(value) if value >= 100 and CATALOGUE.unit_at(path) != "dollars" else value
