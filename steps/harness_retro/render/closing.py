"""The few lines that end a run in the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core.text import shorten
from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.render.facts import Facts
from harness_retro.render.findings import ListedFinding, mended_line, to_mend, with_open_patches
from harness_retro.render.header import recorded_range
from harness_retro.render.markup import as_text
from harness_retro.render.opening import FIRST_FINDINGS, in_brief
from harness_retro.render.values import rate, rate_label, remark_on
from harness_retro.render.worked import CLEAR_VERDICTS, judged

_SHOWN, _TITLE_SHOWN = 3, 110
_INDENT = " " * 7


def closing(
    facts: Facts, findings: list[ListedFinding], harness: Path, files: dict[str, Path], language: Language
) -> str:
    period = language.phrase(
        "closing.period",
        period=recorded_range(facts, language).capitalize(),
        sessions=facts.metrics[catalogue.sessions],
        prompts=facts.metrics[catalogue.prompts],
        calls=facts.metrics[catalogue.tool_calls],
    )
    parts = [
        [period, *_verdicts(facts, language)],
        list(_moved(facts, language)),
        list(_findings(findings, facts, language)),
        [f"{language.phrase(f'closing.{name}')}: {path}" for name, path in files.items()],
        [
            language.phrase("closing.next", harness=str(harness)),
            *(f"  {it}" for it in _next_steps(findings, facts, language)),
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _verdicts(facts: Facts, language: Language) -> Iterator[str]:
    if counts := Counter[str](verdict.verdict for verdict in facts.metrics.verdicts or ()):
        words = language.groups["verdicts"].items()
        tally = ", ".join(f"{word.strip('*')} ({counts[name]})" for name, word in words if counts[name])
        yield language.phrase("closing.verdicts", tally=tally)
    for it in facts.metrics.check_verdicts or ():
        if it.verdict in CLEAR_VERDICTS:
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


def _findings(findings: list[ListedFinding], facts: Facts, language: Language) -> Iterator[str]:
    waiting = to_mend(findings)
    if waiting or not findings:
        yield language.phrase("closing.findings" if waiting else "closing.quiet")
    for it in waiting[:FIRST_FINDINGS]:
        since = f" ({language.phrase('report.open_since', retro=it.open_since)})" if it.open_since else ""
        yield f"  {it.id} {shorten(as_text(it.title), _TITLE_SHOWN)}{since}"
        for detail in in_brief(it, facts, language):
            yield from _wrapped(as_text(detail))
    if more := waiting[FIRST_FINDINGS:]:
        yield "  " + language.phrase("closing.more", count=len(more))
    if mended := mended_line(findings, language):
        yield mended


def _wrapped(text: str) -> list[str]:
    """A path or a command's word must stay whole, to be copied."""
    return textwrap.wrap(
        text,
        _TITLE_SHOWN,
        initial_indent=_INDENT,
        subsequent_indent=_INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _next_steps(findings: list[ListedFinding], facts: Facts, language: Language) -> Iterator[str]:
    if failing := sum(result.fails for result in facts.labelled.replay or ()):
        yield language.phrase("closing.mend", count=failing)
    if patched := with_open_patches(findings, facts):
        yield language.phrase("closing.apply", id=patched[0], ids=", ".join(patched))
    if unlabelled := facts.labelled.corrections.unlabelled:
        yield language.phrase("closing.label", count=len(unlabelled))
    yield language.phrase("closing.publish")
