"""The few lines that end a run in the terminal."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness_retro.core.text import shorten
from harness_retro.findings.changes import Change
from harness_retro.language.translation import Language
from harness_retro.render.facts import Facts
from harness_retro.render.header import period_of
from harness_retro.render.listed import Listed
from harness_retro.render.markup import as_text
from harness_retro.render.moves import headline_changes, remark_on
from harness_retro.render.values import rate, rate_label

_SHOWN, _TITLE_SHOWN = 3, 110


def closing(facts: Facts, findings: list[Listed], files: dict[str, Path], language: Language) -> str:
    period = language.phrase(
        "closing.period",
        period=period_of(facts.kept, language).capitalize(),
        sessions=facts.kept["sources"]["sessions"],
        prompts=facts.metrics["prompts"],
        calls=facts.metrics["tool_calls"]["total"],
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
    counts = Counter(verdict["verdict"] for verdict in facts.kept["verdicts"])
    words = language.groups["verdicts"].items()
    if counts:
        tally = ", ".join(f"{word.strip('*')} ({counts[name]})" for name, word in words if counts[name])
        yield language.phrase("closing.verdicts", tally=tally)


def _moved(facts: Facts, language: Language) -> Iterator[str]:
    def size(change: Change) -> tuple[float, float]:
        """Where no test can be made, the relative difference orders them."""
        before, now = change.before.value or 0, change.now.value or 0
        return abs(change.strength), abs(now - before) / max(now + before, 1e-9)

    comparable = (
        it for it in headline_changes(facts) if it.lack not in ("not-measured", "counted-differently", "overlap")
    )
    changes = sorted((change for change in comparable if any(size(change))), key=size, reverse=True)
    if changes and facts.previous.compared:
        yield language.phrase("closing.moved", retro=facts.previous.compared.name)
    for it in changes[:_SHOWN]:
        before, now = (rate(reading.value, it.path, it.per, language) for reading in (it.before, it.now))
        label = as_text(rate_label(it.path, it.per, language))
        yield "  " + language.phrase(
            "closing.move", label=label, before=before, now=now, remark=remark_on(it, language)
        )


def _findings(findings: list[Listed], language: Language) -> Iterator[str]:
    yield language.phrase("closing.findings" if findings else "closing.quiet")
    for finding in findings[:_SHOWN]:
        since = f" ({language.phrase('report.open_since', retro=finding.open_since)})" if finding.open_since else ""
        yield f"  {finding.id} {shorten(as_text(finding.title), _TITLE_SHOWN)}{since}"
    if more := findings[_SHOWN:]:
        yield "  " + language.phrase("closing.more", count=len(more))


def _next_step(facts: Facts, language: Language) -> str:
    if failing := sum(result.fails for result in facts.review.replay or ()):
        return language.phrase("closing.mend", count=failing)
    if facts.review.unlabelled:
        return language.phrase("closing.label", count=facts.review.unlabelled, labels=facts.files["correction_labels"])
    return language.phrase("closing.publish")
