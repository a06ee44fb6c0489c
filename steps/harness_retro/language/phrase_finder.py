"""Finds which of many groups of phrases a text holds, at a cost that does not grow with their number."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, product

from harness_retro.language.word_list import fold

# Stands between clauses, and at both ends of a text.
BREAK = "^"
# A point, comma, colon or semicolon ends no clause inside a word. A pattern that opens with a set is found quickest.
_CLAUSE_END = re.compile(r"[.,:;!?\n—–…^](?:(?<![.,:;])|(?!\w))")
_WORD = re.compile(r"\w+(?:'\w+)?|\^")
# One that is not the only apostrophe inside a word.
_STRAY_APOSTROPHE = re.compile(r"'(?:(?<!\w')|(?!\w)|\w++')")
_OTHERS_TO_SPACES = bytes(code if chr(code).isalnum() or chr(code) in "_'^" else ord(" ") for code in range(256))
_CHOICE = re.compile(r"\(([^()]*)\)")


def words_of(text: str) -> list[str]:
    marked = f"^ {_CLAUSE_END.sub(' ^ ', fold(text).replace(' - ', BREAK))} ^"
    if marked.isascii() and not _STRAY_APOSTROPHE.search(marked):
        # The same words as the pattern gives, in half the time.
        return marked.encode().translate(_OTHERS_TO_SPACES).decode().split()
    return _WORD.findall(marked)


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
