"""Finds listed words in a text: whole words, in any case, with ё equal to е."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from harness_retro.core.text import places


def fold(text: str) -> str:
    return text.lower().replace("ё", "е").replace("’", "'")


class WordList:
    """The words of every language of a setting. A word that starts with punctuation, like `.md`, may end another."""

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


def stand_near(first: WordList, second: WordList, text: str, words_between: int) -> bool:
    """Whether the text has a word of each list, in either order, with no more than so many words between them."""
    folded = fold(text)
    marks = [(*found.span(), 1) for found in first.find(folded)]
    if marks:
        marks += [(*found.span(), 0) for found in second.find(folded)]
    return any(
        which != next_which and _whole_words(folded[end:next_start]) <= words_between
        for (_, end, which), (next_start, _, next_which) in pairwise(sorted(marks))
    )


def _whole_words(gap: str) -> int:
    """Words in the gap that touch neither end: `docs/plan` before `.md` belongs to that word."""
    return max(0, len(f"x{gap}x".split()) - 2)
