"""The report's findings: what the retro found, with what the owner has written around it in the draft."""

import re

from msgspec import Struct

from harness_retro.findings.finding import Case, Finding
from harness_retro.findings.rule import REPEATS
from harness_retro.findings.surroundings import Around, Remark, Surroundings, key_of
from harness_retro.language.translation import Language
from harness_retro.render.facts import Facts
from harness_retro.render.findings import ListedFinding
from harness_retro.render.patches import patch_content
from harness_retro.render.quotes import Quoter, show_command
from harness_retro.render.wording import Wording
from harness_retro.render.worked import watched_label
from harness_retro.retros import outline
from harness_retro.retros.document import Document
from harness_retro.transcripts.events import Action

_LINK_TARGET = re.compile(r" {0,3}\[[^\[\]]+\]:\s*\S+\s*$")


class ShownRemark(Struct, frozen=True):
    who: str
    text: str
    is_call: bool = False


class Example(Struct, frozen=True):
    # Markdown.
    text: str
    before: list[ShownRemark]
    after: list[ShownRemark]
    # Prints the whole exchange. Empty for what belongs to no session.
    command: str


class Evidence(Struct, frozen=True):
    """Its texts are Markdown."""

    counts: str
    examples: list[Example]
    diagnosis: str
    change: str
    where: str
    # Empty unless the working tree lacks the patch.
    patch: str


class Card(Struct, frozen=True):
    """Its texts, but for the cost, are Markdown."""

    id: str
    title: str
    open_since: str | None
    cost: str
    is_mended: bool
    # The owner's, above and below the generated part. Without that part, they are all of the finding.
    above: str
    evidence: Evidence | None
    below: str
    watch: str


class Cards:
    def __init__(self, facts: Facts, draft: Document, surroundings: Surroundings, language: Language) -> None:
        self._facts, self._draft, self._surroundings, self._language = facts, draft, surroundings, language
        self._quoter = Quoter.of(facts, language, names_ids=False)
        # A link such as `[the issue][7]` may have its target anywhere in the draft.
        self._link_targets = "\n".join(it for number in draft.prose if _LINK_TARGET.match(it := draft.lines[number]))

    def card(self, listed: ListedFinding) -> Card:
        raised, written = listed.raised, listed.written
        texts = outline.owners_text(written, self._draft) if written else ["", ""]
        above, *below = (f"{text}\n\n{self._link_targets}" if text.strip() else "" for text in texts)
        return Card(
            listed.id,
            listed.title,
            listed.open_since,
            cost=self._wording(raised).cost if raised else "",
            is_mended=listed.is_mended,
            above=above,
            # Where the owner has taken the generated block over, their text is shown in its place.
            evidence=self._evidence(raised) if raised and below else None,
            below="".join(below),
            watch=self._watch(written or raised),
        )

    def _wording(self, finding: Finding) -> Wording:
        return Wording(finding, self._quoter, self._language)

    def _evidence(self, finding: Finding) -> Evidence:
        facts, wording = self._facts, self._wording(finding)
        examples = [(case, wording.example(case)) for case in finding.examples]
        patch = facts.patches[finding.key] if facts.has_open_patch(finding) else None
        return Evidence(
            counts=wording.phrase("counts"),
            examples=[self._example(case, text) for case, text in examples if text],
            diagnosis=wording.diagnosis(facts.number_of(finding).closed_as),
            change=wording.change,
            where=wording.where,
            patch=patch_content(patch, self._quoter, self._language) if patch else "",
        )

    def _example(self, case: Case, text: str) -> Example:
        around = self._surroundings.get(key_of(case), Around())
        before, after = (list(map(self._shown, remarks)) for remarks in (around.before, around.after))
        return Example(text, before, after, show_command(case.id or case.session) if case.session else "")

    def _shown(self, remark: Remark) -> ShownRemark:
        who = self._language.phrase(f"remarks.{remark.kind}")
        if remark.tool:
            return ShownRemark(who, self._quoter.plain_call(Action(remark.tool, remark.text)), is_call=True)
        return ShownRemark(who, remark.text)

    def _watch(self, finding: outline.WrittenFinding | Finding | None) -> str:
        if finding is None or finding.watch is None:
            return ""
        label = watched_label(finding.watch, None, self._language)
        if finding.watch.startswith(REPEATS):
            label = self._language.phrase("report.own_cases")
        return self._language.phrase(f"report.watch_{finding.direction}", label=label)
