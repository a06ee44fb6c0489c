"""The findings as the draft has them now, with the owner's edits, for the report and the closing summary."""

from msgspec import Struct

from harness_retro.language.translation import Language
from harness_retro.render.facts import Facts
from harness_retro.render.findings import render_finding
from harness_retro.retros import outline
from harness_retro.retros.document import Document


class Listed(Struct, frozen=True):
    """Its title and body are Markdown."""

    id: str
    title: str
    body: str
    open_since: str | None = None


def listed_findings(facts: Facts, draft: Document, language: Language) -> list[Listed]:
    """By rank, those still open from earlier retros among them; then the owner's own."""
    lapsed = {entry["key"] for entry in facts.kept["findings"]} - {it.key for it in facts.review.findings}
    standing = (it for it in outline.findings(draft) if it.key not in lapsed)
    written = {it.id: Listed(it.id, it.title, "\n".join(draft.lines[it.start + 1 : it.end])) for it in standing}
    titles, ranked = {finding.id: finding.title for finding in facts.earlier.findings}, []
    for it in facts.review.findings:
        if it.id in written:
            ranked.append(written.pop(it.id))
        elif it.open_since:
            ranked.append(Listed(it.id, titles[it.id], render_finding(it, facts, language).evidence, it.open_since))
    return ranked + list(written.values())
