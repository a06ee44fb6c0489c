"""Keeps a secret pattern that is too wide from ruining the store.

A pattern rewrites stored text, and that cannot be undone once the transcripts are gone. So a new one that would change
much is held back: it hides its matches wherever the store is read, and rewrites only after `archive --rewrite`.
"""

import hashlib
import re
from collections.abc import Callable, Sequence

from harness_retro.core.console import warn
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.reading import Recipe

# A pattern is too wide if it changes this share of the different texts in a sample of the store, and at least so many.
_WIDE_SHARE, _FEWEST_TEXTS = 0.2, 20
_FILES_SAMPLED = 40
# Stands in for the sample while the store is small. It has no number, since many fair patterns are for numbers.
_ORDINARY = (
    *("Please run the tests first.", "no, that is the wrong file", "I have fixed it, and all checks pass."),
    *("Нет, сначала запусти тесты.", "git status --short", "npm run build", "src/app/main.py", "README.md"),
    *("Bash", "No such file or directory"),
)


def recipe_for(store: Store, patterns: Sequence[str], is_wanted_folder: Callable[[str], bool]) -> Recipe:
    applied = store.marks("applied_patterns") if patterns else set()
    if not (new := [pattern for pattern in patterns if _digest(pattern) not in applied]):
        return Recipe(patterns)
    sample = _sample(store, is_wanted_folder)
    held_back = [it for it in new if _changes_much(it, _ORDINARY, 1) or _changes_much(it, sample, _FEWEST_TEXTS)]
    # With nothing to judge it by, a pattern is used but judged again next time.
    if sample and len(held_back) < len(new):
        allow(store, [pattern for pattern in new if pattern not in held_back])
    if held_back:
        numbers = ", ".join(str(patterns.index(pattern) + 1) for pattern in held_back)
        warn(
            f"item {numbers} of secrets.patterns matches much ordinary text. Its matches are hidden, but the event "
            "store keeps them; narrow it, or erase them for good with `harness-retro archive --rewrite PROJECT`."
        )
    return Recipe([pattern for pattern in patterns if pattern not in held_back], held_back)


def allow(store: Store, patterns: Sequence[str]) -> None:
    store.set_marks("applied_patterns", store.marks("applied_patterns") | set(map(_digest, patterns)))


def _changes_much(pattern: str, texts: Sequence[str], fewest: int) -> bool:
    return sum(map(bool, map(re.compile(pattern).search, texts))) >= max(fewest, _WIDE_SHARE * len(texts))


class _Collector(Redactor):
    """Changes nothing, and so learns which texts redaction would look at."""

    def __init__(self) -> None:
        self.texts = set[str]()

    def __call__(self, text: str) -> str:
        self.texts.add(text)
        return text


def _sample(store: Store, is_wanted_folder: Callable[[str], bool]) -> list[str]:
    files, collector = [row.head.file for row in store.rows(is_wanted_folder).values() if row.bookmark], _Collector()
    for file in files[:: len(files) // _FILES_SAMPLED + 1]:
        scrub(store.notes(file), store.log(file), collector)
    return list(filter(None, collector.texts))


def _digest(pattern: str) -> bytes:
    """A pattern may be the secret itself."""
    return hashlib.sha256(pattern.encode(errors="replace")).digest()
