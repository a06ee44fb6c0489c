"""The owner's corrections, and the candidates that still lack a label."""

from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import Candidate, strongest
from harness_retro.measures.correction_labels import in_words
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter


def corrections(facts: Facts, language: Language) -> str:
    labelled = facts.labelled.corrections
    if not (total := len(labelled.all)):
        return language.phrase("corrections.none")
    parts = []
    if labelled.has_labels:
        confirmed, skipped = len(labelled.confirmed), len(labelled.skipped)
        parts.append(language.phrase("corrections.confirmed", confirmed=confirmed, skipped=skipped, total=total))
    for kind, candidates in labelled.by_kind.items():
        parts += _kind(kind, candidates, facts, language)
    if labelled.unlabelled:
        parts += _unlabelled(labelled.unlabelled, facts, language)
    return markdown.paragraphs(*parts)


def _kind(kind: str, candidates: list[Candidate], facts: Facts, language: Language) -> list[str]:
    """What a finding of this draft quotes already is not quoted again."""
    title = language.phrase("corrections.kind", kind=markdown.text(in_words(kind)), count=len(candidates))
    for finding in facts.findings:
        number = facts.number_of(finding)
        if finding.watch == f"{catalogue.corrections_by_kind.path}.{kind}" and not (
            number.still_open or number.is_deleted
        ):
            quoted = [case.candidate for case in finding.examples]
            candidates = [candidate for candidate in candidates if candidate not in quoted]
            title = language.phrase(
                "corrections.see_finding_and" if candidates else "corrections.see_finding",
                title=title,
                finding=number.id,
            )
    return [title, Quoter.of(facts, language).candidates(candidates)]


def _unlabelled(waiting: list[Candidate], facts: Facts, language: Language) -> list[str]:
    shown = strongest(waiting, facts.shown.candidates)
    return [
        language.phrase(
            "corrections.waiting" if len(shown) == len(waiting) else "corrections.waiting_some", count=len(waiting)
        ),
        Quoter.of(facts, language).candidates(shown),
        language.phrase(
            "corrections.how_to_label",
            candidates=markdown.code(facts.candidates_file),
            labels=markdown.code(facts.labels_file),
        ),
    ]
