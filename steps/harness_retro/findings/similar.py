"""Groups candidates that say much the same. A group is known by its shared words, so a later retro can count it."""

import re
from collections.abc import Iterable, Iterator

from harness_retro.core.files import Json
from harness_retro.findings.finding import Finding, finding_from
from harness_retro.findings.strongest import owner_words, strongest
from harness_retro.language.own_words import own_words
from harness_retro.language.word_list import fold
from harness_retro.redaction.redactor import REDACTED

RULE = "similar-corrections"
_WORD = re.compile(r"(?<![\w'])[^\W\d_]{3,30}(?![\w'])")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s|[аеиоуыэюяйь]{1,3}(?:м|ми|х|в|т|ть|те|л|шь)?)$")
_STEM_LENGTH, _WORDS_IN_A_KEY = 6, 4
# So many shared words are no coincidence, however long the texts.
_TELLING = 3


class SimilarCorrections:
    def __init__(self, rule: Json) -> None:
        self._rule = rule
        self._common = {_stem(fold(word)) for words in rule["common_words"].values() for word in words}

    def findings(self, candidates: list[Json], known_keys: Iterable[str]) -> Iterator[Finding]:
        """Known groups first, so that they keep their keys. A candidate is in one group at most."""
        subjects = [key.partition("/")[2] for key in known_keys if key.startswith(f"{RULE}/")]
        taken: set[str] = set()
        texts = _folded(candidates)
        for subject in dict.fromkeys([*subjects, *self._subjects(strongest(candidates, self._rule["compared"]))]):
            if members := [it for it in self._members(subject, texts) if it["id"] not in taken]:
                taken.update(member["id"] for member in members)
                yield finding_from(RULE, subject, strongest(members, len(members)), name=subject.replace("-", ", "))

    def cases(self, subject: str, candidates: list[Json]) -> list[Json]:
        return strongest(members := self._members(subject, _folded(candidates)), len(members))

    def _subjects(self, candidates: list[Json]) -> list[str]:
        """Of the groups that reach over most sessions."""
        groups: list[tuple[dict[str, str], set[str], set[str]]] = []
        for candidate in candidates:
            words = self._words(owner_words(candidate))
            for first, shared, sessions in groups:
                if not shared.isdisjoint(words) and self._is_near(shared & words.keys(), first.keys() | words.keys()):
                    shared.intersection_update(words)
                    sessions.add(candidate["session"])
                    break
            else:
                groups.append((words, set(words), {candidate["session"]}))
        widest = sorted((group for group in groups if len(group[2]) > 1), key=lambda group: -len(group[2]))
        return [
            "-".join([word for stem, word in first.items() if stem in shared][:_WORDS_IN_A_KEY])
            for first, shared, _ in widest[: self._rule["groups"]]
        ]

    def _members(self, subject: str, texts: list[tuple[str, Json]]) -> list[Json]:
        stems = set(map(_stem, subject.split("-")))
        for stem in stems:
            texts = [pair for pair in texts if stem in pair[0]]
        worded = ((self._words(text).keys(), candidate) for text, candidate in texts)
        return [
            it
            for words, it in worded
            if stems <= words and (len(stems) >= _TELLING or self._is_near(stems, set(words)))
        ]

    def _is_near(self, shared: set[str], together: set[str]) -> bool:
        is_near: bool = 100 * len(shared) >= self._rule["percent"] * len(together)
        return is_near

    def _words(self, text: str) -> dict[str, str]:
        """By stem, in their order."""
        words = _WORD.findall(fold(own_words(text.replace(REDACTED, " "))))
        return {stem: word for word in words if (stem := _stem(word)) not in self._common}


def _folded(candidates: list[Json]) -> list[tuple[str, Json]]:
    return [(fold(owner_words(candidate)), candidate) for candidate in candidates]


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_LENGTH]
