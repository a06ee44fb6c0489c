"""The words that `push` adds in Jira, in the draft's language."""

import math
from pathlib import Path
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json
from harness_retro.core.text import one_line
from harness_retro.language.translation import Language
from harness_retro.retros.kept import read_metrics

_CHOICES = {"verdict": ("improved", "worse", "no-clear-change", "too-little-data"), "direction": ("down", "up")}


def source_line(retro: str, language: Language) -> str:
    return language.phrase("jira.source", retro=retro)


def verdict_texts(path: Path, retro: str, language: Language) -> dict[str, str]:
    """By the finding's number."""
    verdicts = read_metrics(path).get("verdicts") or [] if path.exists() else []
    if not isinstance(verdicts, list) or not all(map(_is_verdict, verdicts)):
        raise BadInputError(
            f"{path}: 'verdicts' is not as a retro writes it; run the retro again, or restore the file."
        )
    return {verdict["id"]: _text(verdict, retro, language) for verdict in verdicts}


def _is_verdict(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(key), str) for key in ("id", "watch"))
        and all(entry.get(key) in choices for key, choices in _CHOICES.items())
        and isinstance(entry.get("per"), str | None)
        and all(_is_figure(entry.get(key)) for key in ("before", "now"))
    )


def _is_figure(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and abs(value) < 1e300)


def _text(verdict: Json, retro: str, language: Language) -> str:
    per = one_line(verdict.get("per") or "")
    unit = language.translated(f"jira-units.{per}", per)
    before, now = (_figure(verdict.get(key), unit, language) for key in ("before", "now"))
    outcome, direction = (language.phrase(f"jira.{verdict[word]}") for word in ("verdict", "direction"))
    opening = language.phrase("jira.verdict", retro=retro, id=verdict["id"], verdict=outcome)
    watch = one_line(verdict["watch"])
    return f"{opening}\n\n{language.phrase('jira.figures', watch=watch, direction=direction, before=before, now=now)}"


def _figure(value: float | None, unit: str, language: Language) -> str:
    """Three significant digits, and never an exponent."""
    if value is None:
        return language.phrase("jira.none")
    decimals = max(2 - math.floor(math.log10(abs(value))), 0) if value else 0
    digits = f"{value:.{decimals}f}"
    number = (digits.rstrip("0").rstrip(".") if decimals else digits).replace(".", language.phrase("numbers.decimal"))
    return f"{number} {language.phrase('jira.per', unit=unit)}" if unit else number
