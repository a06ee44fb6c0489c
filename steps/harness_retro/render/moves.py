"""The headline numbers, and how they moved since the last retro."""

from harness_retro.findings.changes import Change, change_of
from harness_retro.language.translation import Language
from harness_retro.render.facts import Facts


def headline_changes(facts: Facts) -> list[Change]:
    previous, paths = facts.previous.metrics or {}, facts.rules["report"]["headline"]
    return [change_of(previous, facts.kept, path, facts.rules["verdicts"]) for path in paths]


def remark_on(change: Change, language: Language) -> str:
    if change.lack:
        return language.phrase(f"lacks.{change.lack}")
    return language.phrase(
        f"report.{'unclear' if not change.is_clear else 'clearly_up' if change.strength > 0 else 'clearly_down'}"
    )
