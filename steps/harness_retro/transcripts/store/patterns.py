"""Keeps a secret pattern that is too wide from ruining the store.

A pattern rewrites stored text, and that cannot be undone once the transcripts are gone. So a new one that would change
much is held back: it hides its matches wherever the store is read, and rewrites only after `archive --rewrite`.
"""

import hashlib
import re
from collections.abc import Sequence

from msgspec.structs import replace

from harness_retro.core.console import warn
from harness_retro.redaction.judges import value_span
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.reading import Job, Recipe, read_job

# A pattern is too wide if it changes this share of the different texts in a sample, and at least so many.
_WIDE_SHARE, _FEWEST_TEXTS = 0.2, 20
_FILES_SAMPLED, _BYTES_SAMPLED = 30, 300_000
# A match of this shape is what patterns are for, however often it occurs: long, or both letters and digits.
_LIKE_A_SECRET = re.compile(r"[^\s/\\]{16,}|(?=.*\d)(?=.*[^\W\d])\S{6,}")
# Stands in for the sample while the history is short. It has no number, since many fair patterns are for numbers.
_ORDINARY = (
    *("Please run the tests first.", "no, that is the wrong file", "I have fixed it, and all checks pass."),
    *("Нет, сначала запусти тесты.", "git status --short", "npm run build", "src/app/main.py", "README.md"),
    *("Bash", "No such file or directory"),
)


def recipe_for(store: Store, patterns: Sequence[str], heads: Sequence[Head]) -> Recipe:
    """`heads` are of the transcripts that the patterns would be applied to."""
    applied = store.marks("applied_patterns") if patterns else set()
    if not (new := [pattern for pattern in patterns if _digest(pattern) not in applied]):
        return Recipe(patterns)
    sample = _sample(store, heads)
    held_back = [it for it in new if _changes_much(it, _ORDINARY, 1) or _changes_much(it, sample, _FEWEST_TEXTS)]
    # Once a pattern has rewritten something it stays in use, or every retro might read all transcripts again.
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
    matches = filter(None, map(re.compile(pattern).search, texts))
    hidden = (found.string[slice(*value_span(found))] for found in matches)
    return sum(not _LIKE_A_SECRET.fullmatch(text) for text in hidden) >= max(fewest, _WIDE_SHARE * len(texts))


class _Collector(Redactor):
    """Changes nothing, and so learns which texts redaction would look at."""

    def __init__(self) -> None:
        self.texts = set[str]()

    def __call__(self, text: str) -> str:
        self.texts.add(text)
        return text


def _sample(store: Store, heads: Sequence[Head]) -> list[str]:
    """From the start of some transcripts, or from the store where one is gone."""
    dated, collector = [head for head in heads if head.starts], _Collector()
    for head in dated[:: len(dated) // _FILES_SAMPLED + 1]:
        beginning = replace(head, file=head.file._replace(size=min(head.file.size, _BYTES_SAMPLED)))
        try:
            scrub(*read_job(Recipe(()), Job(beginning))[1:], collector)
        except OSError:
            if store.has_notes(head.file):
                scrub(store.notes(head.file), store.log(head.file), collector)
    return list(filter(None, collector.texts))


def _digest(pattern: str) -> bytes:
    """A pattern may be the secret itself."""
    return hashlib.sha256(pattern.encode(errors="replace")).digest()
