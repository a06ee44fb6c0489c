"""One metric's name and value, as the catalogue says they are shown."""

from harness_retro.language.translation import DASH, Language
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.changes import Change
from harness_retro.measures.check_figures import broken_path, check_at
from harness_retro.render import markdown
from harness_retro.transcripts.events import NONE

# A rate is shown for so many, unless its metric is plentiful.
_SCALES = {"prompt": 100, "call": 1000}


def metric_label(path: str, language: Language) -> str:
    if (metric := CATALOGUE.find(path)) is None:
        return markdown.code(path.removeprefix("metrics."), in_table=True)
    if (check := check_at(path)) and path == broken_path(check):
        return language.phrase("checks.label", name=markdown.code(check, in_table=True))
    label = language.translated(f"metrics.{metric.path}", metric.label)
    return (
        label if path == metric.path else f"{label}: {part_label(metric.path, path[len(metric.path) + 1 :], language)}"
    )


def part_label(breakdown: str, name: str, language: Language) -> str:
    if name == NONE:
        return language.translated(f"parts.{breakdown}/none", NONE)
    template = language.translated(f"parts.{breakdown}/named", "{name}")
    return language.fill(template, name=markdown.code(name, in_table=True))


def unit_of(path: str) -> str:
    return CATALOGUE.unit_at(path)


def show(value: float | None, path: str, language: Language) -> str:
    if value is None:
        return DASH
    shown_by = {"share": language.percent, "bytes": language.size, "dollars": language.dollars}
    return shown_by.get(unit_of(path), language.number)(value)


def rate(value: float | None, path: str, per: str | None, language: Language) -> str:
    """To go with the label that `rate_label` gives."""
    if value is None or per is None:
        return show(value, path, language)
    if _is_a_share(path, per):
        return language.percent(value)
    value *= _scale(path, per)
    if unit_of(path) == "dollars":
        return language.dollars(value)
    return language.number(value, 0 if value >= 100 or not value else 1 if value >= 1 else 2)


def rate_label(path: str, per: str | None, language: Language) -> str:
    return ", ".join(filter(None, (metric_label(path, language), per_label(path, per, language))))


def per_label(path: str, per: str | None, language: Language) -> str:
    """Such as `per 100 prompts`; empty for a share, and for what is no rate."""
    return "" if per is None or _is_a_share(path, per) else language.phrase(f"per.{per}_{_scale(path, per)}")


def remark_on(change: Change, language: Language) -> str:
    if change.lack:
        return language.phrase(f"lacks.{change.lack}")
    return language.phrase(
        "report." + ("unclear" if not change.is_clear else "clearly_up" if change.strength > 0 else "clearly_down")
    )


def _is_a_share(path: str, per: str | None) -> bool:
    """Launches with one model, per launch, are a share of them too, and so are a check's breaches per chance."""
    return unit_of(path) == "share" or per in ("launch", "chance")


def _scale(path: str, per: str) -> int:
    metric = CATALOGUE.find(path)
    return 1 if per == "prompt" and metric and metric.is_plentiful else _SCALES.get(per, 1)
