"""Marker words: whole words, in any case, with ё equal to е."""

import re
from collections.abc import Iterator, Mapping

from harness_retro.core.text import places


def fold(text: str) -> str:
    return text.lower().replace("ё", "е").replace("’", "'")


class WordList:
    """The words of every language of a rule. A word that starts with punctuation, like `.md`, may end another."""

    def __init__(self, languages: Mapping[str, list[str]]) -> None:
        words = {" ".join(fold(word).split()) for words in languages.values() for word in words} - {""}
        self._heads = {word.split()[0] for word in words}
        choices = (
            (r"(?<!\w)" if word[0].isalnum() else "") + r"\s+".join(map(re.escape, word.split()))
            for word in sorted(words, key=lambda word: (-len(word), word))
        )
        self._pattern = re.compile(rf"(?:{'|'.join(choices)})(?!\w)" if words else r"(?!)")

    def find(self, folded_text: str) -> Iterator[re.Match[str]]:
        """Tried only where a first word stands, which is far quicker than a search."""
        end = 0
        for place in sorted([it for head in self._heads if head in folded_text for it in places(head, folded_text)]):
            if place >= end and (found := self._pattern.match(folded_text, place)):
                end = found.end()
                yield found
