"""Turns a text into terms, so that two ways of saying one thing have the same ones."""

import re
from collections.abc import Iterable

from msgspec import Struct

from harness_retro.core.settings import Settings
from harness_retro.language.word_list import fold

# A dot or a colon ends a clause only before a space, since `start.sh` and `plugin:skill` are one word.
_CLAUSE_END = re.compile(r"[.!?;:]+(?:\s+|$)|[\n。！？；]+")
_WORD = re.compile(r"[a-z0-9а-яà-ÿ]+(?:[.'_][a-z0-9а-я]+)*")
_ENDING = re.compile(
    r"(?<=...)(?:(?<=(\w))\1(?:ing|ed)|ing|ed|es|e|(?<!s)s|"
    r"[аяыи]ми|[ое](?:го|му|в)|[аяое]м|[аяыи]х|[аеиоуыяй]?(?:ть|те|шь)|[аеиоуыэюяйь]{1,2})$"
)
_NUMBER = re.compile(r"v?[\d._]+|(?=.*\d)\w{7,}")


class _Words(Struct, frozen=True):
    """Each list is by language."""

    filler: dict[str, list[str]]
    openings: dict[str, list[str]]
    # Each item is the name of a step and its other wordings, with `|` between them.
    steps: dict[str, list[str]]


class Vocabulary:
    """A term is a word's stem, or the name of the step of work that it stands for. Filler words give none."""

    def __init__(self, settings: Settings) -> None:
        words = settings.get("findings.words", _Words)
        wordings = {it: item.partition("|")[0] for item in _of_all(words.steps) for it in item.split("|")}
        self.steps = set(wordings.values())
        self._phrases = {wording: step for wording, step in wordings.items() if " " in wording}
        self._any_phrase = re.compile(rf"\b({'|'.join(self._phrases)})s?\b".replace(" ", "[ -]"))
        self._by_stem = {_stem(word): "" for word in _of_all(words.filler)}
        self._by_stem |= {_stem(wording): step for wording, step in wordings.items() if " " not in wording}
        self._opening = re.compile(
            rf"(?>[\s,*-]|(?:{'|'.join(map(re.escape, _of_all(words.openings)))})(?![\w']))*+", re.I
        )
        self._by_word: dict[str, str] = {}

    def terms(self, text: str) -> list[str]:
        known = self._by_word
        return [term for word in self.words(text) if (term := known[word] if word in known else self.term_of(word))]

    def words(self, text: str) -> list[str]:
        return _WORD.findall(self._any_phrase.sub(self._step_of_phrase, fold(text)))

    def term_of(self, word: str) -> str:
        """Empty for a filler word or a number."""
        stem = _stem(word.partition("'")[0])
        term = "" if _NUMBER.fullmatch(word) else self._by_stem.get(stem, stem if len(stem) > 2 else "")
        self._by_word[word] = term
        return term

    def without_opening(self, text: str) -> str:
        """Turns "ok, please bump the version" into "bump the version"."""
        return self._opening.sub("", text, count=1).rstrip("\\ ,") or text

    def _step_of_phrase(self, found: re.Match[str]) -> str:
        return self._phrases[found[1].replace("-", " ")]


def clauses(text: str) -> list[str]:
    return [clause for part in _CLAUSE_END.split(text) if (clause := part.strip())]


def _of_all(languages: dict[str, list[str]]) -> Iterable[str]:
    return (fold(item) for items in languages.values() for item in items)


def _stem(word: str) -> str:
    return word if "." in word else _ENDING.sub("", word)
