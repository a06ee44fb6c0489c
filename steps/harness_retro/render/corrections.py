"""The owner's corrections, and the candidates that still lack a label."""

import json

from harness_retro.core.files import Json
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.language import Language
from harness_retro.render.quotes import Quoter, owner_words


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
        if kind in findings:
            parts.append(say("corrections.see_finding", title=title, finding=findings[kind].id))
        else:
            parts += [title, quoter.candidates(examples)]
    if labelled.unlabelled:
        parts += _unlabelled(facts, say)
    return markdown.paragraphs(*parts)


def kind_in_words(kind: str) -> str:
    return kind.replace("-", " ")


def _unlabelled(facts: Facts, say: Language) -> list[str]:
    waiting = facts.review.corrections.unlabelled
    shown = likeliest(waiting, facts.rules["draft"]["candidates"])
    example = json.dumps({"labels": {"<id>": {"kind": "skips-the-tests"}}}).replace("<id>", "…")
    return [
        say(
            "corrections.waiting" if len(shown) == len(waiting) else "corrections.waiting_some",
            count=len(waiting),
            shown=len(shown),
        ),
        Quoter(facts.kept, say).candidates(shown),
        say(
            "corrections.how_to_label",
            candidates=markdown.code(facts.files["corrections"]),
            labels=markdown.code(facts.files["correction_labels"]),
            example=markdown.code(example),
        ),
    ]


def likeliest(candidates: list[Json], limit: int) -> list[Json]:
    """Up to `limit` candidates, oldest first. Words that followed an interruption are not shown twice."""
    distinct: dict[str, Json] = {}
    for candidate in sorted(candidates, key=_weight, reverse=True):
        distinct.setdefault(owner_words(candidate) or candidate["id"], candidate)
    return sorted(list(distinct.values())[:limit], key=lambda candidate: candidate["at"])


def _weight(candidate: Json) -> tuple[bool, int]:
    """A text that had to be cut is mostly a task or a paste. Stopping the agent weighs more than marker words."""
    words = owner_words(candidate)
    is_short = bool(words) and not words.endswith("…")
    return is_short, len(candidate["signals"]) if candidate["kind"] == "prompt" else 3
