"""The owner's corrections, and the candidates that still lack a label."""

from harness_retro.findings.labelled import in_words
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter


def corrections(facts: Facts, language: Language) -> str:
    labelled = facts.review.corrections
    total = facts.metrics["corrections"]["candidates"]
    if not total:
        return language.phrase("corrections.none")
    parts, quoter = [], Quoter(facts.kept, language)
    if labelled.confirmed is not None:
        parts.append(
            language.phrase(
                "corrections.confirmed", confirmed=labelled.confirmed, skipped=len(labelled.skipped), total=total
            )
        )
    findings = {finding.subject: finding for finding in facts.review.findings if finding.rule == "corrections"}
    for kind, examples in labelled.by_kind.items():
        title = language.phrase("corrections.kind", kind=markdown.text(in_words(kind)), count=len(examples))
        if (finding := findings.get(kind)) and finding in facts.new_findings:
            rest = [example for example in examples if example not in finding.examples]
            phrase = "corrections.see_finding_and" if rest else "corrections.see_finding"
            parts += [language.phrase(phrase, title=title, finding=finding.id), quoter.candidates(rest)]
        else:
            parts += [title, quoter.candidates(examples)]
    if facts.review.unlabelled:
        parts += _unlabelled(facts, language, quoter)
    return markdown.paragraphs(*parts)


def _unlabelled(facts: Facts, language: Language, quoter: Quoter) -> list[str]:
    waiting, shown = facts.review.unlabelled, facts.review.corrections.unlabelled
    example = '{"labels": {"…": {"kind": "skips-the-tests"}}}'
    return [
        language.phrase(
            "corrections.waiting" if len(shown) == waiting else "corrections.waiting_some",
            count=waiting,
        ),
        quoter.candidates(shown),
        language.phrase(
            "corrections.how_to_label",
            candidates=markdown.code(facts.files["corrections"]),
            labels=markdown.code(facts.files["correction_labels"]),
            example=markdown.code(example),
        ),
    ]
