"""Candidates with no label say much the same, as "you forgot the changelog" and "update the changelog" do.

A group's subject is the words that its members share, so that a later retro can count the same group again.

Retired: `repeated-correction` has taken its place.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.findings.finding import Case, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.language.own_words import own_words
from harness_retro.language.word_list import fold
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import Candidate, strongest
from harness_retro.measures.detector import LEARNED
from harness_retro.redaction.redactor import REDACTED

_WORD = re.compile(r"(?<![\w'])[^\W\d_]{3,30}(?![\w'])")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s|[аеиоуыэюяйь]{1,3}(?:м|ми|х|в|т|ть|те|л|шь)?)$")
_STEM_LENGTH = 6
# So many shared words are no coincidence, however long the texts.
_TELLING = 3


class SimilarSettings(Struct, frozen=True):
    percent: int
    # By language.
    common_words: dict[str, list[str]]


def find(observed: Observed) -> Iterator[Proposal]:
    """A candidate is in one group at most."""
    pool, taken = _Pool(observed, observed.labelled.corrections.unlabelled), set[str]()
    for subject in observed.subjects_of("similar-corrections"):
        if members := [it for it in pool.members(subject) if it.id not in taken]:
            taken.update(member.id for member in members)
            values: Values = {"subject": Text(subject.replace("-", ", "))}
            yield Proposal(list(map(Case.of, strongest(members))), subject, values)


def _with_confirmed(observed: Observed, subjects: list[str]) -> dict[str, list[Case]]:
    """Labelling a correction does not make it happen less, so it must not lower the count."""
    corrections = observed.labelled.corrections
    pool = _Pool(observed, corrections.unlabelled + corrections.confirmed)
    return {subject: list(map(Case.of, strongest(pool.members(subject)))) for subject in subjects}


class _Pool:
    """The candidates among which groups are looked for."""

    def __init__(self, observed: Observed, candidates: list[Candidate]) -> None:
        self._settings = observed.settings.get("findings.similar", SimilarSettings)
        self._common = {_stem(fold(word)) for words in self._settings.common_words.values() for word in words}
        # As they were listed before the model came, so that a verdict compares like with like.
        listed = [it for it in candidates if LEARNED not in it.signals] + observed.labelled.corrections.set_aside
        self._folded = [(fold(it.owner_words), it) for it in listed]

    def members(self, subject: str) -> list[Candidate]:
        stems, texts = set(map(_stem, subject.split("-"))), self._folded
        # A quick first look, so that few texts are split into words.
        for stem in stems:
            texts = [pair for pair in texts if stem in pair[0]]
        worded = ((set(self._words(text)), candidate) for text, candidate in texts)
        return [
            it for words, it in worded if stems <= words and (len(stems) >= _TELLING or self._is_near(stems, words))
        ]

    def _is_near(self, shared: set[str], together: set[str]) -> bool:
        return 100 * len(shared) >= self._settings.percent * len(together)

    def _words(self, text: str) -> dict[str, str]:
        """By stem, in their order."""
        words = _WORD.findall(fold(own_words(text.replace(REDACTED, " "))))
        return {stem: word for word in words if (stem := _stem(word)) not in self._common}


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH]


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    is_retired=True,
    all_cases=_with_confirmed,
    per="prompt",
    shaped_by=(catalogue.confirmed_corrections, "findings.similar"),
    phrases={
        "title": "A correction seems to repeat (unconfirmed): {subject}",
        "counts": (
            "{count:candidate} in {sessions:session} share these words. They are grouped by wording alone, and none "
            "has a label."
        ),
        "change": (
            "If they are one correction, label them with one kind and write it as a line of `CLAUDE.md`. If not, "
            "label them `skip`."
        ),
        "action": "Confirm the corrections about “{subject}”, and turn them into an instruction",
    },
)
