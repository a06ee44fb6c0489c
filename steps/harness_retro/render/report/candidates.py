"""The rows of the report's table of candidates."""

from harness_retro.core.files import Json
from harness_retro.core.period import local_time
from harness_retro.core.text import inert
from harness_retro.findings.correction_labels import LabelledCorrections
from harness_retro.findings.labelled import in_words
from harness_retro.findings.strongest import by_strength, owner_words
from harness_retro.language.translation import Language
from harness_retro.render.facts import Facts


def candidate_rows(corrections: LabelledCorrections, facts: Facts, language: Language) -> list[Json]:
    labels = {it["id"]: ("skipped", language.phrase("report.skipped")) for it in corrections.skipped}
    labels |= {it["id"]: ("confirmed", in_words(kind)) for kind, group in corrections.by_kind.items() for it in group}
    candidates = corrections.of_any_kind + corrections.unlabelled + corrections.skipped
    shown = by_strength(candidates)[: facts.rules["report"]["candidates"]]
    return [
        {
            **{key: it[key] for key in ("id", "session", "kind", "score", "signals")},
            **dict(zip(("state", "label"), labels.get(it["id"], ("unlabelled", "")), strict=True)),
            "when": local_time(it["at"], facts.timezone),
            "words": inert(owner_words(it)),
            "action": inert(it["last_action"] or ""),
        }
        for it in shown
    ]
