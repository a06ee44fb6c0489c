"""The findings and the backlog. The words of a finding are its rule's."""

from msgspec import Struct

from harness_retro.core.text import one_line, shorten
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import (
    Call,
    Case,
    Code,
    Codes,
    Day,
    Decimal,
    Finding,
    Line,
    Listed,
    Phrase,
    Size,
    Text,
    Value,
    Values,
)
from harness_retro.findings.rule import rule_named
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.patches import patch_text
from harness_retro.render.quotes import Quoter, redacted_anew
from harness_retro.retros import outline
from harness_retro.retros.document import Document

_LINE_SHOWN = 160


class RenderedFinding(Struct, frozen=True):
    """What a template gets. docs/draft.md makes these names public."""

    id: str
    key: str
    title: str
    watch: str
    evidence: str
    action: str


class ListedFinding(Struct, frozen=True):
    """For the report and the closing message. Its title and body are Markdown."""

    id: str
    title: str
    body: str
    open_since: str | None = None


class _Wording:
    """Fills in the phrases of one finding."""

    def __init__(self, finding: Finding, facts: Facts, language: Language) -> None:
        self._finding, self._language, self._quoter = finding, language, Quoter.of(facts, language)
        self._english = rule_named(finding.rule).phrases

    def phrase(self, name: str) -> str:
        """Empty if the rule has no such phrase."""
        finding = self._finding
        return self._filled(name, {"count": finding.count, "sessions": finding.sessions, **finding.values})

    def example(self, case: Case) -> str:
        if case.candidate:
            return self._quoter.candidate(case.candidate, shows_id=True)
        if not (case.at or case.values):
            return ""
        when = self._quoter.when(case.session, case.at, case.id) if case.at else ""
        return self._filled("example", {"count": case.count, **case.values}, when=when) + self._quoter.quote(case.quote)

    def line(self, line: Line) -> str:
        place = markdown.code(redacted_anew(str(line.place)))
        if line.place.since:
            place = self._language.phrase("findings.since", place=place, day=self._quoter.day(line.place.since))
        return f"{place}: {self._shown(Code(line.text, _LINE_SHOWN))}" if line.text.strip() else place

    def _filled(self, name: str, values: Values, **ready: str) -> str:
        variants = (f"{name}/{variant}" for variant in self._finding.variant.split())
        name = next((variant for variant in variants if variant in self._english), name)
        template = self._language.translated(f"rule-{self._finding.rule}.{name}", self._english.get(name, ""))
        named = {key: self._shown(value) for key, value in values.items() if f"{{{key}" in template}
        return self._language.fill(template, **ready, **named)

    def _shown(self, value: Value) -> str | float:
        match value:
            case Text(text):
                return markdown.text(redacted_anew(text))
            case Code(text, limit):
                return markdown.code(shorten(one_line(redacted_anew(text)), limit) if limit else redacted_anew(text))
            case Codes(texts):
                return ", ".join(markdown.code(redacted_anew(text)) for text in texts)
            case Listed(key, items):
                return ", ".join(
                    self._language.phrase(key, **{name: self._shown(it) for name, it in item.items()}) for item in items
                )
            case Decimal(number):
                return round(number, 1)
            case Day(moment):
                return self._quoter.day(moment)
            case Call(action):
                return self._quoter.call(action)
            case Size(size):
                return self._language.size(size)
            case Phrase(key):
                return self._language.phrase(key) if "." in key else self.phrase(key)
        return value


def render_finding(finding: Finding, facts: Facts, language: Language) -> RenderedFinding:
    wording, number = _Wording(finding, facts, language), facts.number_of(finding)
    patch = facts.patches.get(finding.key)
    evidence = markdown.paragraphs(
        " ".join(filter(None, [wording.phrase("counts"), _cost(finding.cost, language)])),
        markdown.bullets(filter(None, map(wording.example, finding.examples))),
        wording.phrase("note").strip(),
        language.phrase("findings.lines") if finding.lines else None,
        markdown.bullets(map(wording.line, finding.lines)),
        language.phrase("findings.back", id=number.closed_as) if number.closed_as else None,
        language.phrase("findings.change", change=wording.phrase("change")),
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


def _cost(cost: Cost, language: Language) -> str:
    """Less than a minute or a cent is not worth naming."""
    amounts = {"prompt": cost.prompts, "failed_call": cost.failed_calls, "minute": round(cost.minutes)}
    parts = [language.counted(amount, noun) for noun, amount in amounts.items() if amount]
    parts += [language.dollars(cost.dollars)] if cost.dollars >= 0.01 else []
    parts += [language.phrase("findings.breaches", calls=cost.breaches)] if cost.breaches else []
    parts += [language.phrase("findings.without", sessions=cost.sessions)] if cost.sessions else []
    return language.phrase("findings.cost", cost=", ".join(parts)) if parts else ""


def findings_note(facts: Facts, language: Language) -> str:
    if (next_free := facts.numbering.next_free) is None:
        note = language.phrase("findings.some")
    else:
        opening = language.phrase("findings.none_new" if facts.findings else "findings.none")
        note = f"{opening} {language.phrase('findings.add', heading=f'`### RT-{next_free} …`')}"
    still_open = [
        f"**{earlier.id}** {markdown.owners(earlier.title)} ({markdown.text(earlier.retro)}). "
        + _Wording(finding, facts, language).phrase("counts")
        + (f" {language.phrase('patch.still_open', id=earlier.id)}" if _has_an_open_patch(finding, facts) else "")
        for finding in facts.findings
        if (earlier := facts.number_of(finding).still_open)
    ]
    return markdown.paragraphs(
        language.phrase("findings.still_open") if still_open else None, markdown.bullets(still_open), note
    )


def _has_an_open_patch(finding: Finding, facts: Facts) -> bool:
    return finding.key in facts.patches and bool(facts.patches[finding.key].diff)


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
    """As the draft has them now, with the owner's edits: by rank, those still open among them; then the owner's own."""
    written = {
        it.id: ListedFinding(it.id, it.title, "\n".join(draft.lines[it.start + 1 : it.end]))
        for it in outline.findings(draft)
        # A heading with any other key is of a finding that the data no longer support.
        if it.key is None or it.key in facts.numbering.by_key
    }
    ranked = []
    for finding in facts.findings:
        if (number := facts.number_of(finding)).id in written:
            ranked.append(written.pop(number.id))
        elif earlier := number.still_open:
            evidence = render_finding(finding, facts, language).evidence
            ranked.append(ListedFinding(earlier.id, earlier.title, evidence, earlier.retro))
    return ranked + list(written.values())
