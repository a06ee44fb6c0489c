"""What the labels and the rules say of a period: the step `summary` writes it, and the draft is made from it."""

from msgspec import Struct

from harness_retro.core.files import Json
from harness_retro.findings.correction_labels import LabelledCorrections
from harness_retro.findings.finding import Finding
from harness_retro.hooks.replay.results import Result, results_from_json


class Review(Struct, frozen=True):
    # The weightiest first.
    findings: list[Finding]
    # Of the unlabelled, only the strongest.
    corrections: LabelledCorrections
    unlabelled: int
    skipped_blocks: int
    corpus_cases: int
    # None where the harness has no hook settings.
    replay: list[Result] | None

    @classmethod
    def from_json(cls, data: Json) -> "Review":
        parts: Json = {
            "findings": [Finding(**finding) for finding in data["findings"]],
            "corrections": LabelledCorrections(**data["corrections"]),
            "replay": results_from_json(data["replay"]),
        }
        return cls(**data | parts)
