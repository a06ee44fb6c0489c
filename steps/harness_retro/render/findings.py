"""The findings and the backlog. The words of a finding are its rule's."""

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.findings.finding import Finding
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.patches import patch_text
from harness_retro.render.quotes import Quoter
from harness_retro.render.wording import Wording
from harness_retro.retros import outline
from harness_retro.retros.document import Document
from harness_retro.retros.merge import deleted_findings


class RenderedFinding(Struct, frozen=True):
    """What a template gets. docs/draft.md makes these names public."""

    id: str
    key: str
    title: str
    watch: str
    evidence: str
    action: str


class ListedFinding(Struct, frozen=True):
    """For the top of the draft, the report and the closing message."""

    id: str
    # Markdown.
    title: str
    # None for one that the owner wrote.
    raised: Finding | None
    # None if the draft has no heading for it.
    written: outline.WrittenFinding | None = None
    open_since: str | None = None
    # Its patch is in the working tree, or its backlog items are ticked.
    is_mended: bool = False


def wording_of(finding: Finding, facts: Facts, language: Language) -> Wording:
    return Wording(finding, Quoter.of(facts, language), language)


def render_finding(finding: Finding, facts: Facts, language: Language) -> RenderedFinding:
    wording, number = wording_of(finding, facts, language), facts.number_of(finding)
    patch = facts.patches.get(finding.key)
    evidence = markdown.paragraphs(
        " ".join(filter(None, [wording.phrase("counts"), wording.cost_sentence])),
        markdown.bullets(filter(None, map(wording.example, finding.examples))),
        wording.diagnosis(number.closed_as),
        wording.change,
        patch_text(patch, Quoter.of(facts, language), language) if patch else None,
    )
    return RenderedFinding(
        id=number.id,
        key=markdown.comment_word(finding.key),
        title=wording.phrase("title"),
        watch=f"`{finding.watch}` {finding.direction}",
        evidence=evidence,
        action=wording.phrase("action"),
    )


def findings_note(facts: Facts, language: Language) -> str:
    if (next_free := facts.numbering.next_free) is None:
        note = language.phrase("findings.some")
    else:
        opening = language.phrase("findings.none_new" if facts.findings else "findings.none")
        note = f"{opening} {language.phrase('findings.add', heading=f'`### RT-{next_free} …`')}"
    still_open = [
        f"**{earlier.id}** {markdown.owners(earlier.title)} ({markdown.text(earlier.retro)}). "
        + wording_of(finding, facts, language).phrase("counts")
        + (f" {language.phrase('patch.still_open', id=earlier.id)}" if facts.has_open_patch(finding) else "")
        for finding in facts.findings
        if (earlier := facts.number_of(finding).still_open)
    ]
    return markdown.paragraphs(
        language.phrase("findings.still_open") if still_open else None, markdown.bullets(still_open), note
    )


def backlog_note(facts: Facts, language: Language) -> str:
    carried, retro = facts.earlier.open_items, facts.earlier.last_drafted
    note = (
        language.phrase("backlog.carried", retro=markdown.text(retro))
        if retro and carried
        else language.phrase("backlog.plain")
    )
    keys = [f"{item} → {markdown.text(key)}" for item, key in facts.numbering.jira_keys.items()]
    return markdown.paragraphs(note, language.phrase("backlog.jira", keys=", ".join(keys)) if keys else None)


def listed_findings(facts: Facts, draft: Document, language: Language) -> list[ListedFinding]:
    """With the draft's own titles: by rank, then those that the owner wrote, and those that are mended last."""
    earlier_ids = {it.id for it in facts.earlier.numbered}
    # One with an earlier number is a decision on that finding. One with another key has lost the data's support.
    written = {
        it.id: it
        for it in outline.findings(draft)
        if it.key in facts.numbering.by_key or (it.key is None and it.id not in earlier_ids)
    }
    items = outline.backlog(draft)
    with_items, undone = {it.id for it in items}, {it.id for it in items if not it.is_done}
    dropped = deleted_findings(draft) - with_items
    listed = []
    for finding in facts.findings:
        number = facts.number_of(finding)
        if heading := written.pop(number.id, None):
            listed.append(ListedFinding(number.id, heading.title, finding, heading))
        elif earlier := number.still_open:
            # By deleting its backlog item, here or in an earlier draft, the owner has decided against it.
            if earlier.is_done is not None and earlier.id not in dropped:
                listed.append(ListedFinding(earlier.id, earlier.title, finding, open_since=earlier.retro))
        elif not number.is_deleted:
            listed.append(ListedFinding(number.id, wording_of(finding, facts, language).phrase("title"), finding))
    listed += [ListedFinding(it.id, it.title, None, it) for it in written.values()]
    marked = [replace(it, is_mended=it.id in with_items - undone or _is_patched(it, facts)) for it in listed]
    return sorted(marked, key=lambda it: it.is_mended)


def _is_patched(listed: ListedFinding, facts: Facts) -> bool:
    """Not so for one that an earlier retro had: its patch may be old, and the trouble has outlasted it."""
    if (finding := listed.raised) is None or listed.open_since or facts.number_of(finding).closed_as:
        return False
    return finding.key in facts.patches and not facts.has_open_patch(finding)


def to_mend(findings: list[ListedFinding]) -> list[ListedFinding]:
    return [it for it in findings if not it.is_mended]


def mended_line(findings: list[ListedFinding], language: Language) -> str:
    ids = ", ".join(it.id for it in findings if it.is_mended)
    return language.phrase("opening.mended", ids=ids) if ids else ""


def with_open_patches(findings: list[ListedFinding], facts: Facts) -> list[str]:
    return [it.id for it in to_mend(findings) if it.raised and facts.has_open_patch(it.raised)]
