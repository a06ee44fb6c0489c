"""One metric's name and value, as a table shows them."""

import re
from typing import Any

from harness_retro.core.files import Json
from harness_retro.render import markdown
from harness_retro.render.language import DASH, Language
from harness_retro.transcripts.events import NONE

_BREAKDOWNS = ("roles", "skills")


def part_label(breakdown: str, name: str, language: Language) -> str:
    part: dict[str, str] = language.phrases["parts"].get(breakdown, {"named": "{}", NONE: NONE})
    return part[NONE] if name == NONE else part["named"].format(markdown.code(name, in_table=True))


def metric_label(path: str, language: Language) -> str:
    labels: dict[str, str] = language.phrases["metrics"]
    if (breakdown := breakdown_of(path)) in labels:
        return f"{labels[breakdown]}: {part_label(breakdown, path[len(breakdown) + 1 :], language)}"
    return labels.get(path) or markdown.code(path.removeprefix("metrics."), in_table=True)


def breakdown_of(path: str) -> str:
    """The breakdown that a path such as `metrics.skills.tdd` points into; empty for any other path."""
    found = re.match(rf".*?\.(?:by_\w+|{'|'.join(_BREAKDOWNS)})(?=\.)", path)
    return found[0] if found else ""


def show(value: float | None, path: str, language: Language) -> str:
    if value is None:
        return DASH
    if is_breakdown(path):
        return language.number(value)
    if path.endswith("share"):
        return language.percent(value)
    return language.size(value) if path.endswith("bytes") else language.number(value)


def was_counted_differently(now: Json, previous: Json, path: str) -> bool:
    """A file that does not record its rules gets no mark: nothing is known about it."""
    parts = path.split(".")[1:]
    ours, theirs = (
        next(filter(None, ((document.get("counting") or {}).get(".".join(parts[:n])) for n in (2, 1))), None)
        for document in (now, previous)
    )
    return path.startswith("metrics.") and None not in (ours, theirs) and ours != theirs


def as_number(value: Any) -> float | None:
    """None unless it is a finite number. The half token of a median is noise."""
    if type(value) not in (int, float) or not abs(value) < 1e300:
        return None
    number: float = round(value) if value >= 100 else value
    return number


def is_breakdown(path: str) -> bool:
    return any(part in _BREAKDOWNS or part.startswith("by_") for part in path.split("."))
