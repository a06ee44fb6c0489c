"""Marker words: whole words, in any case, with ё equal to е."""

import re
from collections.abc import Iterator, Mapping


def fold(text: str) -> str:
    return text.lower().replace("ё", "е").replace("’", "'")


class WordList:
    """The words of every language of a rule. A word that starts with punctuation, like `.md`, may end another."""

    def __init__(self, languages: Mapping[str, list[str]]) -> None:
        words = {" ".join(fold(word).split()) for words in languages.values() for word in words} - {""}
        choices = (
            (r"(?<!\w)" if word[0].isalnum() else "") + r"\s+".join(map(re.escape, word.split()))
            for word in sorted(words, key=lambda word: (-len(word), word))
        )
        self._pattern = re.compile(rf"(?:{'|'.join(choices)})(?!\w)" if words else r"(?!)")

    def find(self, folded_text: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(folded_text)
