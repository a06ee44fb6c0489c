"""What became of earlier findings. The figures stand side by side; no cause is claimed."""

import re

from harness_retro.core.files import Json
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.language import DASH, Language
from harness_retro.render.values import as_number, breakdown_of, metric_label, show, was_counted_differently
from harness_retro.retros.kept import lookup
from harness_retro.retros.outline import WrittenFinding


def worked(facts: Facts, say: Language) -> str:
    if facts.follow_up.retro is None:
        return say("worked.first")
    retro = markdown.text(facts.follow_up.retro)
    rows = [_row(finding, is_done, facts, say) for finding, is_done in facts.follow_up.findings]
    if not rows:
        return say("worked.no_findings", retro=retro)
    header = [say(f"worked.{column}") for column in ("finding", "backlog", "watched", "then", "now")]
    return markdown.paragraphs(say("worked.intro", retro=retro), markdown.table(header, rows, right=(3, 4)))


def _row(finding: WrittenFinding, is_done: bool | None, facts: Facts, say: Language) -> list[str]:
    state = DASH if is_done is None else say("worked.done" if is_done else "worked.open")
    # The title is the owner's Markdown already; only a bare pipe or a comment could harm the table.
    title = re.sub(r"(?<!\\)\|", r"\\|", finding.title).replace("<!--", "&lt;!--")
    watched = _watched(finding.watched, facts, say) if finding.watched else [DASH] * 3
    return [f"{finding.id} {title}", state, *watched]


def _watched(path: str, facts: Facts, say: Language) -> list[str]:
    """The metric's name, and its value then and now."""
    then, label = facts.previous.metrics, metric_label(path, say)
    now = show(_value(facts.kept, path), path, say)
    group, _, key = (breakdown_of(path) or path).rpartition(".")
    if not isinstance(holder := lookup(facts.kept, group), dict) or key not in holder:
        label += f" ({say('worked.unknown')})"
    elif breakdown_of(path) == "metrics.corrections.by_kind":
        label = say("worked.this_kind")
        if (unlabelled := facts.review.corrections.unlabelled) and now != DASH:
            now = say("worked.so_far", value=now, count=len(unlabelled))
    if then and was_counted_differently(facts.kept, then, path):
        label += f" ({say('table.different_mark')})"
    return [label, show(_value(then, path), path, say), now]


def _value(document: Json | None, path: str) -> float | None:
    """A name that is missing from a measured breakdown is zero."""
    value = as_number(lookup(document, path))
    if value is None and (breakdown := breakdown_of(path)) and isinstance(lookup(document, breakdown), dict):
        return 0
    return value
