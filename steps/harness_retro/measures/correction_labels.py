"""Correction labels: which candidates were real corrections, and of what kind."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from harness_retro.core.files import Json
from harness_retro.core.labels_file import put_label, read_labels_file
from harness_retro.measures.candidates import Candidate

SCHEMA = 1
_KEYS = ("kind", "skip")


class CorrectionLabel(Struct, frozen=True):
    # In lower case, with dashes between its words. Empty if the label gives none.
    kind: str = ""
    is_skipped: bool = False


class LabelledCorrections(Struct):
    # The most frequent kind first.
    by_kind: dict[str, list[Candidate]] = {}
    unlabelled: list[Candidate] = []
    skipped: list[Candidate] = []
    # What only the rules of release 0.1.0 would list, and has no label.
    set_aside: list[Candidate] = []
    # Ids of labels that name no candidate, or have neither a kind nor a skip.
    unused: list[str] = []

    @property
    def confirmed(self) -> list[Candidate]:
        """Each once, though it may be of two kinds."""
        return list({candidate.id: candidate for group in self.by_kind.values() for candidate in group}.values())

    @property
    def all(self) -> list[Candidate]:
        return self.confirmed + self.unlabelled + self.skipped

    @property
    def has_labels(self) -> bool:
        return bool(self.by_kind or self.skipped)


def read_correction_labels(path: Path) -> dict[str, CorrectionLabel]:
    """By the candidate's id. The file may be absent."""
    written = read_labels_file(path, SCHEMA, _KEYS)["labels"] if path.exists() else {}
    return {candidate: _label(label) for candidate, label in written.items()}


def put_correction_label(path: Path, candidate_id: str, label: Json | None) -> Json | None:
    return put_label(path, SCHEMA, _KEYS, candidate_id, label)


def _label(written: object) -> CorrectionLabel:
    if not isinstance(written, dict):
        return CorrectionLabel()
    kind = written["kind"] if isinstance(written.get("kind"), str) else ""
    return CorrectionLabel(kind_of(kind), bool(written.get("skip")))


def kind_of(text: str) -> str:
    """`Skips tests` and `skips-tests` are one kind."""
    # In decomposed text the mark of `й` is no letter, and would split the word.
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def label_corrections(
    candidates: Iterable[Candidate], set_aside: Sequence[Candidate], labels: Mapping[str, CorrectionLabel]
) -> LabelledCorrections:
    """A stop and its prompt may each have a label. A kind then outweighs a skip, and two kinds both count."""
    usable = {name: label for name, label in labels.items() if label.kind or label.is_skipped}
    result, used = LabelledCorrections(), set[str]()
    for candidate in sorted([*candidates, *(it for it in set_aside if it.id in usable)], key=lambda it: it.at):
        own = {name: usable[name] for name in candidate.ids if name in usable}
        used.update(own)
        kinds = {label.kind for label in own.values() if not label.is_skipped}
        for kind in kinds:
            result.by_kind.setdefault(kind, []).append(candidate)
        if not kinds:
            (result.skipped if own else result.unlabelled).append(candidate)
    result.by_kind = dict(sorted(result.by_kind.items(), key=lambda item: (-len(item[1]), item[0])))
    result.set_aside = [it for it in set_aside if it.id not in usable]
    result.unused = [name for name in labels if name not in used]
    return result


def in_words(kind: str) -> str:
    return kind.replace("-", " ")
