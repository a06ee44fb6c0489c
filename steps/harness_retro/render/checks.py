"""The table of checks, and that of the checks that the retro proposes."""

from harness_retro.checks.counts import CheckCount
from harness_retro.language.translation import DASH, Language
from harness_retro.measures.metrics_file import Verdict
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter, redacted_anew
from harness_retro.render.values import per_label
from harness_retro.render.worked import judged

_COLUMNS = ("check", "source", "chances", "broken", "stopped", "then", "verdict")


def checks_table(facts: Facts, language: Language) -> str:
    """Empty for a harness that has no check, and no instruction that gives one."""
    declared = [it for it in facts.checks if not it.check.is_proposed]
    proposed = [it for it in facts.checks if it.check.is_proposed and it.chances]
    verdicts = {it.id: it for it in facts.metrics.check_verdicts or ()}
    header = [language.phrase(f"checks.{column}") for column in _COLUMNS]
    rows = [_cells(it, facts, language) + _judged(verdicts.get(it.check.name), language) for it in declared]
    proposed_rows = [[*_cells(it, facts, language)[:-1], _finding_of(it, facts)] for it in proposed]
    return markdown.paragraphs(
        language.phrase("checks.guarded" if facts.has_guard else "checks.unguarded") if declared else None,
        markdown.table(header, rows, right=(2, 3, 4, 5)),
        language.phrase("checks.proposed") if proposed else None,
        markdown.table([*header[:4], language.phrase("worked.finding")], proposed_rows, right=(2, 3)),
    )


def _cells(count: CheckCount, facts: Facts, language: Language) -> list[str]:
    check = count.check
    source = markdown.code(redacted_anew(str(check.source or check.written.get("source", ""))), in_table=True)
    if check.has_lost_source:
        source = language.phrase("checks.lost_source", place=source)
    elif check.source and check.source.since:
        source = language.phrase("findings.since", place=source, day=Quoter.of(facts, language).day(check.source.since))
    return [markdown.code(check.name, in_table=True), source or DASH, *map(language.number, count.figures.values())]


def _judged(verdict: Verdict | None, language: Language) -> list[str]:
    if verdict is None or verdict.counts[0] is None:
        return [DASH, language.phrase("checks.first")]
    _, then, _, outcome = judged(verdict, language)
    return [f"{then} {per_label(verdict.watch, verdict.per, language)}".strip(), outcome]


def _finding_of(count: CheckCount, facts: Facts) -> str:
    number = facts.numbering.by_key.get(f"broken-rule/{count.check.name}")
    return number.id if number else DASH
