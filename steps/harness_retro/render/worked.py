"""What became of the previous retro's findings. The figures stand side by side; no cause is claimed."""

import re

from harness_retro.core.files import Json
from harness_retro.render import markdown
from harness_retro.render.comparison import as_number, breakdown_of, metric_label, show, was_counted_differently
from harness_retro.render.facts import Facts
from harness_retro.render.language import DASH, Language
from harness_retro.retros.document import WrittenFinding
from harness_retro.retros.kept import lookup


def worked(facts: Facts, say: Language) -> str:
    if not facts.earlier_drafts:
        return say("worked.first")
    retro = markdown.text(facts.previous.drafts[-1].stem)
    rows = [_row(finding, facts, say) for finding in facts.earlier_drafts[-1].findings()]
    if not rows:
        return say("worked.no_findings", retro=retro)
    header = [say(f"worked.{column}") for column in ("finding", "backlog", "watched", "then", "now")]
    return markdown.paragraphs(say("worked.intro", retro=retro), markdown.table(header, rows, right=(3, 4)))


def _row(finding: WrittenFinding, facts: Facts, say: Language) -> list[str]:
    states = [item.is_done for item in facts.earlier_drafts[-1].backlog() if item.id == finding.id]
    state = say("worked.done" if all(states) else "worked.open") if states else DASH
    # The title is the owner's Markdown already; only a bare pipe or a comment could harm the table.
    title = re.sub(r"(?<!\\)\|", r"\\|", finding.title).replace("<!--", "&lt;!--")
    row = [f"{finding.id} {title}", state]
    if not (path := finding.watched):
        return [*row, DASH, DASH, DASH]
    compared = facts.previous.compared
    then = facts.previous.metrics if compared and compared.draft == facts.previous.drafts[-1] else None
    label = say("worked.this_kind") if path.startswith("metrics.corrections.by_kind.") else metric_label(path, say)
    if then and was_counted_differently(facts.kept, then, path):
        label += f" ({say('table.different_mark')})"
    return [*row, label, show(_value(then, path), path, say), show(_value(facts.kept, path), path, say)]


def _value(document: Json | None, path: str) -> float | None:
    """A name that is missing from a measured breakdown is zero."""
    value = as_number(lookup(document, path))
    if value is None and (breakdown := breakdown_of(path)) and isinstance(lookup(document, breakdown), dict):
        return 0
    return value
