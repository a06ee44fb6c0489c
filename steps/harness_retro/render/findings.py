"""The findings and the backlog. Each rule's words are the group `rule-<name>` of the phrases."""

from msgspec import Struct

from harness_retro.core.files import Json
from harness_retro.findings.false_blocks import state_of
from harness_retro.findings.finding import Finding
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter, redacted_anew
from harness_retro.transcripts.events import NONE

_NAMED_IN_CODE = ("repeated-block", "classifier-denials", "owner-denials", "failing-command")


class RenderedFinding(Struct, frozen=True):
    id: str
    key: str
    title: str
    watch: str
    evidence: str
    action: str


def render_finding(finding: Finding, facts: Facts, language: Language) -> RenderedFinding:
    parts = [
        counts_of(finding, language),
        _examples(finding, facts, language),
        _corpus(facts, language) if finding.rule == "false-blocks" else None,
        language.phrase("findings.back", id=finding.closed_as) if finding.closed_as else None,
        language.phrase("findings.change", change=_phrase("change", finding, language)),
    ]
    return RenderedFinding(
        id=finding.id,
        key=markdown.comment_word(finding.key),
        title=_phrase("title", finding, language),
        watch=f"`{finding.watch}` {finding.direction}",
        evidence=markdown.paragraphs(*parts),
        action=_phrase("action", finding, language),
    )


def counts_of(finding: Finding, language: Language) -> str:
    return _phrase("counts_all" if finding.count == finding.figures.get("out_of") else "counts", finding, language)


def _phrase(name: str, finding: Finding, language: Language) -> str:
    subject = (markdown.code if finding.rule in _NAMED_IN_CODE else markdown.text)(redacted_anew(finding.name))
    if finding.rule == "false-blocks" and finding.subject == NONE:
        subject = language.phrase("rule-false-blocks.unnamed")
    figures = {key: language.size(value) if key.endswith("bytes") else value for key, value in finding.figures.items()}
    if f"{name}/{finding.variant}" in language.groups[f"rule-{finding.rule}"]:
        name = f"{name}/{finding.variant}"
    return language.phrase(
        f"rule-{finding.rule}.{name}", subject=subject, count=finding.count, sessions=finding.sessions, **figures
    )


def _examples(finding: Finding, facts: Facts, language: Language) -> str:
    quoter = Quoter(facts.kept, language)
    today = {
        result.id: language.phrase(f"rule-false-blocks.{state_of(result)}") for result in facts.review.replay or ()
    }

    def example(case: Json) -> str:
        phrase = f"rule-{finding.rule}.example"
        if finding.rule == "leftovers":
            return language.phrase(
                phrase, kind=language.phrase(f"leftover-kinds.{case['kind']}"), item=markdown.code(case["item"])
            )
        values = {"when": quoter.when(case), "call": quoter.action(case.get("call", "")), "count": case.get("count", 1)}
        if finding.rule == "false-blocks":
            case_id = markdown.code(case["id"]) + today.get(case["id"], "")
            return language.phrase(phrase, why=markdown.text(case["why"]), id=case_id, **values)
        return language.phrase(phrase, **values) + quoter.output(case["text"])

    if "example" not in language.groups[f"rule-{finding.rule}"]:
        return quoter.candidates(finding.examples)
    return markdown.bullets(map(example, finding.examples))


def _corpus(facts: Facts, language: Language) -> str:
    corpus = markdown.code(facts.files["corpus"])
    return language.phrase("rule-false-blocks.corpus", corpus=corpus, cases=facts.review.corpus_cases)


def findings_note(facts: Facts, language: Language) -> str:
    if facts.next_finding is None:
        note = language.phrase("findings.some")
    else:
        phrase = "findings.none_new" if facts.review.findings else "findings.none"
        note = (
            f"{language.phrase(phrase)} {language.phrase('findings.add', heading=f'`### RT-{facts.next_finding} …`')}"
        )
    titles = {finding.id: markdown.owners(finding.title) for finding in facts.earlier.findings}
    still_open = [
        f"**{it.id}** {titles[it.id]} ({markdown.text(it.open_since)}). {counts_of(it, language)}"
        for it in facts.review.findings
        if it.open_since
    ]
    return markdown.paragraphs(
        language.phrase("findings.still_open") if still_open else None, markdown.bullets(still_open), note
    )


def backlog_note(facts: Facts, language: Language) -> str:
    carried, retro = facts.follow_up.open_items, facts.follow_up.retro
    note = (
        language.phrase("backlog.carried", retro=markdown.text(retro))
        if retro and carried
        else language.phrase("backlog.plain")
    )
    keys = [f"{it} → {markdown.text(key)}" for it, key in facts.earlier.jira_keys.items() if it in facts.live_ids]
    return markdown.paragraphs(note, language.phrase("backlog.jira", keys=", ".join(keys)) if keys else None)
