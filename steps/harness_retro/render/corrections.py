"""The owner's corrections, and the candidates that still lack a label."""

import json
from collections.abc import Iterable

from harness_retro.core.files import Json
from harness_retro.core.period import local_time
from harness_retro.core.text import shorten
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.language import Language

_ACTION_SHOWN = 80
_SESSION_SHOWN = 8


def corrections(facts: Facts, say: Language) -> str:
    labelled = facts.review.corrections
    total = facts.metrics["corrections"]["candidates"]
    if not total:
        return say("corrections.none")
    parts = []
    if labelled.confirmed is not None:
        parts.append(say("corrections.confirmed", confirmed=labelled.confirmed, skipped=labelled.skipped, total=total))
    findings = {finding.subject: finding for finding in facts.review.findings if finding.rule == "corrections"}
    for kind, examples in labelled.by_kind.items():
        title = say("corrections.kind", kind=markdown.text(kind_in_words(kind)), count=len(examples))
        if kind in findings:
            parts.append(say("corrections.see_finding", title=title, finding=findings[kind].id))
        else:
            parts += [title, candidate_list(examples, facts.timezone, say)]
    if labelled.unlabelled:
        parts += _unlabelled(facts, say)
    return markdown.paragraphs(*parts)


def kind_in_words(kind: str) -> str:
    return kind.replace("-", " ")


def _unlabelled(facts: Facts, say: Language) -> list[str]:
    waiting = facts.review.corrections.unlabelled
    shown = sorted(waiting, key=_weight, reverse=True)[: facts.rules["draft"]["candidates"]]
    shown.sort(key=lambda candidate: candidate["at"])
    example = json.dumps({"labels": {"<id>": {"kind": "skips-the-tests"}}}).replace("<id>", "…")
    return [
        say(
            "corrections.waiting" if len(shown) == len(waiting) else "corrections.waiting_some",
            count=len(waiting),
            shown=len(shown),
        ),
        candidate_list(shown, facts.timezone, say),
        say(
            "corrections.how_to_label",
            candidates=markdown.code(facts.files["corrections"]),
            labels=markdown.code(facts.files["correction_labels"]),
            example=markdown.code(example),
        ),
    ]


def _weight(candidate: Json) -> int:
    """Stopping the agent and saying why weighs most; then, the more marker words the more."""
    if candidate["kind"] == "prompt":
        return len(candidate["signals"])
    return 3 if _words(candidate) else 0


def _words(candidate: Json) -> str:
    own_words = candidate["text"] if candidate["kind"] != "interruption" else ""
    return own_words or candidate["next_prompt"] or ""


def candidate_list(candidates: Iterable[Json], timezone: str, say: Language) -> str:
    items = []
    for candidate in candidates:
        action = candidate["last_action"]
        what = say(
            f"candidate.{candidate['kind']}{'' if action else '_alone'}",
            action=markdown.code(shorten(action or "", _ACTION_SHOWN)),
        )
        line = f"{when_and_where(candidate, timezone, say)}, {what}"
        words = _words(candidate)
        if words and words == candidate["next_prompt"]:
            line += say("candidate.then_wrote")
        items.append(f"{line}:\n  > {markdown.text(words)}" if words else f"{line}.")
    return markdown.bullets(items)


def when_and_where(event: Json, timezone: str, say: Language) -> str:
    session = markdown.code(event["session"][:_SESSION_SHOWN])
    return say("candidate.when", time=local_time(event["at"], timezone), session=session)
