"""The few lines that end a run in the terminal."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core.text import shorten
from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.render.facts import Facts
from harness_retro.render.findings import ListedFinding
from harness_retro.render.header import period_of
from harness_retro.render.markup import as_text
from harness_retro.render.values import rate, rate_label, remark_on
from harness_retro.render.worked import judged

_SHOWN, _TITLE_SHOWN = 3, 110


def closing(facts: Facts, findings: list[ListedFinding], files: dict[str, Path], language: Language) -> str:
    period = language.phrase(
        "closing.period",
        period=period_of(facts.period, language).capitalize(),
        sessions=facts.metrics[catalogue.sessions],
        prompts=facts.metrics[catalogue.prompts],
        calls=facts.metrics[catalogue.tool_calls],
    )
    parts = [
        [period, *_verdicts(facts, language)],
        list(_moved(facts, language)),
        list(_findings(findings, language)),
        [f"{language.phrase(f'closing.{name}')}: {path}" for name, path in files.items()],
        [language.phrase("closing.next", step=_next_step(facts, language))],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _verdicts(facts: Facts, language: Language) -> Iterator[str]:
    if counts := Counter[str](verdict.verdict for verdict in facts.metrics.verdicts or ()):
        words = language.groups["verdicts"].items()
        tally = ", ".join(f"{word.strip('*')} ({counts[name]})" for name, word in words if counts[name])
        yield language.phrase("closing.verdicts", tally=tally)
    for it in facts.metrics.check_verdicts or ():
        if it.verdict in ("improved", "worse"):
            label, before, now, word = map(as_text, judged(it, language))
            yield language.phrase("closing.move", label=label, before=before, now=now, remark=word)


def _moved(facts: Facts, language: Language) -> Iterator[str]:
    if facts.comparison.moved and facts.earlier.compared:
        yield language.phrase("closing.moved", retro=facts.earlier.compared)
    for it in facts.comparison.moved[:_SHOWN]:
        before, now = (rate(reading.value, it.path, it.per, language) for reading in (it.before, it.now))
        label = as_text(rate_label(it.path, it.per, language))
        yield "  " + language.phrase(
            "closing.move", label=label, before=before, now=now, remark=remark_on(it, language)
        )


def _findings(findings: list[ListedFinding], language: Language) -> Iterator[str]:
    yield language.phrase("closing.findings" if findings else "closing.quiet")
    for finding in findings[:_SHOWN]:
        since = f" ({language.phrase('report.open_since', retro=finding.open_since)})" if finding.open_since else ""
        yield f"  {finding.id} {shorten(as_text(finding.title), _TITLE_SHOWN)}{since}"
    if more := findings[_SHOWN:]:
        yield "  " + language.phrase("closing.more", count=len(more))


def _next_step(facts: Facts, language: Language) -> str:
    if failing := sum(result.fails for result in facts.labelled.replay or ()):
        return language.phrase("closing.mend", count=failing)
    if unlabelled := facts.labelled.corrections.unlabelled:
        return language.phrase("closing.label", count=len(unlabelled), labels=facts.labels_file)
    return language.phrase("closing.publish")
