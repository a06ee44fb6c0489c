"""Prompts that tell the agent to reread its memory or context."""

from itertools import pairwise

from harness_retro.core.files import Json
from harness_retro.language.word_list import WordList, fold


class RereadRule:
    def __init__(self, rule: Json) -> None:
        self._verbs = WordList(rule["verbs"])
        self._objects = WordList(rule["objects"])
        self._words_between: int = rule["words_between"]

    def matches(self, prompt: str) -> bool:
        """A verb such as «перечитай» stands near «память», «контекст» or `.md`, in either order."""
        text = fold(prompt)
        marks = [(*found.span(), "verb") for found in self._verbs.find(text)]
        if marks:
            marks += [(*found.span(), "object") for found in self._objects.find(text)]
        return any(
            kind != next_kind and _whole_words(text[end:next_start]) <= self._words_between
            for (_, end, kind), (next_start, _, next_kind) in pairwise(sorted(marks))
        )


def _whole_words(gap: str) -> int:
    """Words in the gap that touch neither end: `docs/plan` before `.md` is part of the object."""
    return max(0, len(f"x{gap}x".split()) - 2)
