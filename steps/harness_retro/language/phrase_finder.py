"""Finds which of many groups of phrases a text holds, at a cost that does not grow with their number."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, product

from harness_retro.language.word_list import fold

# Stands between clauses, and at both ends of a text.
BREAK = "^"
_CLAUSE_END = re.compile(r"[.,:;](?!\w)|[!?\n—–…]| - ")
_WORD = re.compile(r"\w+(?:'\w+)?|\^")
_CHOICE = re.compile(r"\(([^()]*)\)")


def words_of(text: str) -> list[str]:
    return _WORD.findall(f"^{_CLAUSE_END.sub(BREAK, fold(text))}^")


class PhraseFinder:
    def __init__(self, groups: Mapping[str, list[str]]) -> None:
        self._by_word: dict[str, list[str]] = {}
        self._by_pair: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for name, templates in groups.items():
            for words in (words for template in templates for words in _spelled_out(template)):
                if len(words) == 1:
                    self._by_word.setdefault(words[0], []).append(name)
                elif words:
                    self._by_pair.setdefault((words[0], words[1]), []).append((name, f" {' '.join(words)} "))

    def groups_in(self, words: list[str]) -> set[str]:
        found = {name for word in self._by_word.keys() & words for name in self._by_word[word]}
        if pairs := self._by_pair.keys() & pairwise(words):
            text = f" {' '.join(words)} "
            found.update([name for pair in pairs for name, phrase in self._by_pair[pair] if phrase in text])
        return found


def _spelled_out(template: str) -> Iterator[list[str]]:
    parts = _CHOICE.split(fold(template).replace("$", BREAK))
    for choice in product(*(part.split("|") for part in parts)):
        yield _WORD.findall("".join(choice))
