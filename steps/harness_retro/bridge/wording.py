"""The words that `push` adds in Jira, in the draft's language."""

import math
from pathlib import Path

import msgspec

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_json
from harness_retro.core.text import one_line
from harness_retro.language.translation import Language
from harness_retro.measures.metrics_file import Verdict, read_metrics


def source_line(retro: str, language: Language) -> str:
    return language.phrase("jira.source", retro=retro)


def verdict_texts(path: Path, retro: str, language: Language) -> dict[str, str]:
    """By the finding's number."""
    if not path.exists():
        return {}
    read_metrics(path)
    # Reading for a comparison passes over damaged verdicts, but here they would be missed in Jira.
    try:
        verdicts = msgspec.convert(read_json(path).get("verdicts") or [], list[Verdict])
    except msgspec.ValidationError:
        verdicts = None
    if verdicts is None or not all(abs(figure or 0) < 1e300 for it in verdicts for figure in (it.before, it.now)):
        raise BadInputError(
            f"{path}: 'verdicts' is not as a retro writes it; run the retro again, or restore the file."
        )
    return {verdict.id: _text(verdict, retro, language) for verdict in verdicts}


def _text(verdict: Verdict, retro: str, language: Language) -> str:
    per = one_line(verdict.per or "")
    unit = language.translated(f"jira-units.{per}", per)
    before, now = (_figure(value, unit, language) for value in (verdict.before, verdict.now))
    outcome, direction = (language.phrase(f"jira.{word}") for word in (verdict.verdict, verdict.direction))
    opening = language.phrase("jira.verdict", retro=retro, id=verdict.id, verdict=outcome)
    watch = one_line(verdict.watch)
    return f"{opening}\n\n{language.phrase('jira.figures', watch=watch, direction=direction, before=before, now=now)}"


def _figure(value: float | None, unit: str, language: Language) -> str:
    """Three significant digits, and never an exponent."""
    if value is None:
        return language.phrase("jira.none")
    decimals = max(2 - math.floor(math.log10(abs(value))), 0) if value else 0
    digits = f"{value:.{decimals}f}"
    number = (digits.rstrip("0").rstrip(".") if decimals else digits).replace(".", language.phrase("numbers.decimal"))
    return f"{number} {language.phrase('jira.per', unit=unit)}" if unit else number
