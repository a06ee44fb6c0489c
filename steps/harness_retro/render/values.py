"""One metric's name and value, as a table shows them."""

from harness_retro.language.translation import DASH, Language
from harness_retro.measures.variation import SHARES
from harness_retro.render import markdown
from harness_retro.retros.kept import breakdown_of, is_breakdown
from harness_retro.transcripts.events import NONE

# A prompt has many of these.
_PLENTIFUL = ("metrics.tokens.", "metrics.turns", "metrics.tool_calls.total")


def part_label(breakdown: str, name: str, language: Language) -> str:
    if name == NONE:
        return language.translated(f"parts.{breakdown}/none", NONE)
    template = language.translated(f"parts.{breakdown}/named", "{name}")
    return language.fill(template, name=markdown.code(name, in_table=True))


def metric_label(path: str, language: Language) -> str:
    labels: dict[str, str] = language.groups["metrics"]
    if (breakdown := breakdown_of(path)) in labels:
        return f"{labels[breakdown]}: {part_label(breakdown, path[len(breakdown) + 1 :], language)}"
    return labels.get(path) or markdown.code(path.removeprefix("metrics."), in_table=True)


def show(value: float | None, path: str, language: Language) -> str:
    if value is None:
        return DASH
    if is_breakdown(path):
        return language.number(value)
    if path.endswith("share"):
        return language.percent(value)
    return language.size(value) if path.endswith("bytes") else language.number(value)


def rate(value: float | None, path: str, unit: str | None, language: Language) -> str:
    """To go with the label that `rate_label` gives."""
    if value is None or unit is None:
        return show(value, path, language)
    if _is_a_share(path, unit):
        return language.percent(value)
    value *= _scale(path, unit)
    return language.number(value, 0 if value >= 100 or not value else 1 if value >= 1 else 2)


def rate_label(path: str, unit: str | None, language: Language) -> str:
    label, per = metric_label(path, language), unit_label(path, unit, language)
    return f"{label}, {per}" if per else label


def unit_label(path: str, unit: str | None, language: Language) -> str:
    """Such as `per 100 prompts`; empty for a share, and for what is no rate."""
    return "" if unit is None or _is_a_share(path, unit) else language.phrase(f"per.{unit}_{_scale(path, unit)}")


def scaled(value: float | None, path: str, unit: str | None) -> float | None:
    """The number that `rate` shows."""
    return value and round(value * (100 if _is_a_share(path, unit) else _scale(path, unit) if unit else 1), 2)


def _is_a_share(path: str, unit: str | None) -> bool:
    return path.endswith(SHARES) or unit == "launch"


def _scale(path: str, unit: str) -> int:
    return 1 if path.startswith(_PLENTIFUL) else {"prompt": 100, "call": 1000}.get(unit, 1)
