"""The owner's corrections, and the candidates that still lack a label."""

from harness_retro.findings.likeliest import likeliest
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.language import Language
from harness_retro.render.quotes import Quoter


def corrections(facts: Facts, say: Language) -> str:
    labelled = facts.review.corrections
    total = facts.metrics["corrections"]["candidates"]
    if not total:
        return say("corrections.none")
    parts, quoter = [], Quoter(facts.kept, say)
    if labelled.confirmed is not None:
        parts.append(say("corrections.confirmed", confirmed=labelled.confirmed, skipped=labelled.skipped, total=total))
    findings = {finding.subject: finding for finding in facts.review.findings if finding.rule == "corrections"}
    for kind, examples in labelled.by_kind.items():
        title = say("corrections.kind", kind=markdown.text(kind_in_words(kind)), count=len(examples))
        if (finding := findings.get(kind)) and finding.id not in facts.deleted_findings:
            rest = examples[len(finding.examples) :]
            phrase = "corrections.see_finding_and" if rest else "corrections.see_finding"
            parts += [say(phrase, title=title, finding=finding.id), quoter.candidates(rest)]
        else:
            parts += [title, quoter.candidates(examples)]
    if labelled.unlabelled:
        parts += _unlabelled(facts, say, quoter)
    return markdown.paragraphs(*parts)


def kind_in_words(kind: str) -> str:
    return kind.replace("-", " ")


def _unlabelled(facts: Facts, say: Language, quoter: Quoter) -> list[str]:
    waiting = facts.review.corrections.unlabelled
    shown = likeliest(waiting, facts.rules["draft"]["candidates"])
    example = '{"labels": {"…": {"kind": "skips-the-tests"}}}'
    return [
        say(
            "corrections.waiting" if len(shown) == len(waiting) else "corrections.waiting_some",
            count=len(waiting),
        ),
        quoter.candidates(shown),
        say(
            "corrections.how_to_label",
            candidates=markdown.code(facts.files["corrections"]),
            labels=markdown.code(facts.files["correction_labels"]),
            example=markdown.code(example),
        ),
    ]
