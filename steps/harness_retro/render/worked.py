"""What became of earlier findings. A verdict says that a number moved, never why."""

from harness_retro.core.period import local_day
from harness_retro.core.text import shorten
from harness_retro.language.translation import DASH, Language
from harness_retro.measures import catalogue
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.metrics_file import Verdict
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import redacted_anew
from harness_retro.render.values import rate, rate_label
from harness_retro.retros.earlier import EarlierFinding

CLEAR_VERDICTS = ("improved", "worse")
_COMMITS_SHOWN, _SUBJECT_SHOWN = 10, 120
# The part of these that a finding watches is named by the finding's title already.
_NAMED_BY_THE_TITLE = (catalogue.repeats, catalogue.corrections_by_kind)


def worked(facts: Facts, language: Language) -> str:
    earlier = facts.earlier
    if earlier.last_drafted is None:
        return language.phrase("worked.first")
    if not earlier.findings:
        return language.phrase("worked.no_findings", retro=markdown.text(earlier.last_drafted))
    verdicts = {verdict.id: verdict for verdict in facts.metrics.verdicts or ()}
    rows = [_row(finding, verdicts.get(finding.id), language) for finding in earlier.findings]
    header = [
        language.phrase(f"worked.{column}") for column in ("finding", "backlog", "watched", "then", "now", "verdict")
    ]
    commits = [_commits(it.id, facts, language) for it in earlier.findings if it.id in earlier.commits]
    return markdown.paragraphs(
        markdown.table(header, rows, right=(3, 4)),
        language.phrase("worked.method") if verdicts else None,
        language.phrase("worked.commits") if commits else None,
        markdown.bullets(commits),
    )


def _row(finding: EarlierFinding, verdict: Verdict | None, language: Language) -> list[str]:
    state = DASH if finding.is_done is None else language.phrase("worked.done" if finding.is_done else "worked.open")
    cells = judged(verdict, language) if verdict else [DASH] * 4
    return [f"{finding.id} {markdown.owners(finding.title)}", state, *cells]


def judged(verdict: Verdict, language: Language) -> list[str]:
    """The metric's name, its value then and now, and the verdict."""
    path, per, metric = verdict.watch, verdict.per, CATALOGUE.find(verdict.watch)
    values = []
    for value, count, size in zip((verdict.before, verdict.now), verdict.counts, verdict.sizes, strict=True):
        shown = rate(value, path, per, language)
        if count is not None:
            shown = (
                language.phrase("worked.count_in", rate=shown, count=count, size=size)
                if size
                else f"({language.number(count)})"
            )
        values.append(shown)
    word, reason = language.phrase(f"verdicts.{verdict.verdict}"), verdict.reason if metric else "no-such-metric"
    return [
        watched_label(path, per, language),
        *values,
        f"{word}: {language.phrase(f'lacks.{reason}')}" if reason else word,
    ]


def watched_label(path: str, per: str | None, language: Language) -> str:
    """For a place beside the finding's title."""
    metric = CATALOGUE.find(path)
    return rate_label(metric.path if metric and metric in _NAMED_BY_THE_TITLE else path, per, language)


def _commits(finding: str, facts: Facts, language: Language) -> str:
    commits = facts.earlier.commits[finding]
    lines = [
        f"`{commit.hash}` {local_day(commit.at, facts.period.timezone)} "
        + markdown.text(shorten(redacted_anew(commit.subject), _SUBJECT_SHOWN))
        for commit in commits[:_COMMITS_SHOWN]
    ]
    more = [language.phrase("header.more", count=len(commits) - len(lines))] if len(commits) > len(lines) else []
    return f"{finding}: {'; '.join(lines + more)}"
