"""What became of earlier findings. A verdict says that a number moved, never why."""

from harness_retro.core.files import Json
from harness_retro.core.period import local_day
from harness_retro.core.text import shorten
from harness_retro.findings.finding import REPEATS
from harness_retro.language.translation import DASH, Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import redacted_anew
from harness_retro.render.values import rate, rate_label
from harness_retro.retros.follow_up import Followed
from harness_retro.retros.kept import breakdown_of, lookup

_COMMITS_SHOWN, _SUBJECT_SHOWN = 10, 120
_OF_THE_FINDING = (REPEATS, "metrics.corrections.by_kind")


def worked(facts: Facts, language: Language) -> str:
    if facts.follow_up.retro is None:
        return language.phrase("worked.first")
    if not facts.earlier.findings:
        return language.phrase("worked.no_findings", retro=markdown.text(facts.follow_up.retro))
    verdicts = {verdict["id"]: verdict for verdict in facts.kept["verdicts"]}
    rows = [_row(finding, verdicts.get(finding.id), facts, language) for finding in facts.earlier.findings]
    header = [
        language.phrase(f"worked.{column}") for column in ("finding", "backlog", "watched", "then", "now", "verdict")
    ]
    commits = [_commits(it.id, facts, language) for it in facts.earlier.findings if it.id in facts.earlier.commits]
    return markdown.paragraphs(
        markdown.table(header, rows, right=(3, 4)),
        language.phrase("worked.method") if verdicts else None,
        language.phrase("worked.commits") if commits else None,
        markdown.bullets(commits),
    )


def _row(finding: Followed, verdict: Json | None, facts: Facts, language: Language) -> list[str]:
    state = DASH if finding.is_done is None else language.phrase("worked.done" if finding.is_done else "worked.open")
    judged = _judged(verdict, facts, language) if verdict else [DASH] * 4
    return [f"{finding.id} {markdown.owners(finding.title)}", state, *judged]


def _judged(verdict: Json, facts: Facts, language: Language) -> list[str]:
    """The metric's name, its value then and now, and the verdict."""
    path, unit, reason = verdict["watch"], verdict["per"], verdict["reason"]
    group, _, key = (breakdown_of(path) or path).rpartition(".")
    if not isinstance(holder := lookup(facts.kept, group), dict) or key not in holder:
        reason, unit = "no-such-metric", None
    # The finding's own title says of what.
    label = rate_label(breakdown_of(path) if breakdown_of(path) in _OF_THE_FINDING else path, unit, language)
    values = []
    for value, count, size in zip(
        (verdict["before"], verdict["now"]), verdict["counts"], verdict["sizes"], strict=True
    ):
        shown = rate(value, path, unit, language)
        if count is not None:
            shown = (
                language.phrase("worked.count_in", rate=shown, count=count, size=size)
                if size
                else f"({language.number(count)})"
            )
        values.append(shown)
    word = language.phrase(f"verdicts.{verdict['verdict']}")
    return [label, *values, f"{word}: {language.phrase(f'lacks.{reason}')}" if reason else word]


def _commits(finding: str, facts: Facts, language: Language) -> str:
    commits = facts.earlier.commits[finding]
    lines = [
        f"`{commit['hash']}` {local_day(commit['at'], facts.timezone)} "
        + markdown.text(shorten(redacted_anew(commit["subject"]), _SUBJECT_SHOWN))
        for commit in commits[:_COMMITS_SHOWN]
    ]
    more = (
        [language.phrase("header.more_folders", count=len(commits) - len(lines))] if len(commits) > len(lines) else []
    )
    return f"{finding}: {'; '.join(lines + more)}"
