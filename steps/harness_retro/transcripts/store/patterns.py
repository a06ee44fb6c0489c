"""Keeps a secret pattern that is too wide from ruining the store.

A pattern rewrites stored text, and that cannot be undone once the transcripts are gone. So a new one that would change
much is held back: it hides its matches wherever the store is read, and rewrites only after `archive --rewrite`.
"""

import hashlib
import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from harness_retro.core.console import warn
from harness_retro.core.project import Project
from harness_retro.redaction.judges import value_span
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.reading import Job, Recipe, read_job

# A pattern is too wide if it changes this share of the different texts in a sample, and at least so many.
_WIDE_SHARE, _FEWEST_TEXTS = 0.2, 20
_FILES_SAMPLED, _BYTES_SAMPLED = 30, 300_000
# A match of this shape is what patterns are for, however often it occurs: letters with digits, or too many for a word.
_LIKE_A_SECRET = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s/\\]{6,}|\S{0,20}(?:[a-z]{16}|[A-Z]{16})\S*")
# Stands in for the sample while the history is short. It has no number, since many fair patterns are for numbers.
_ORDINARY = (
    *("Please run the tests first.", "no, that is the wrong file", "I have fixed it, and all checks pass."),
    *("Нет, сначала запусти тесты.", "git status --short", "npm run build", "src/app/main.py", "README.md"),
    *("Bash", "No such file or directory"),
)


def recipe_for(store: Store, patterns: Sequence[str], heads: Sequence[Head], project: Project | None) -> Recipe:
    """`heads` are of the transcripts that the patterns would be applied to: a project's, or with None all there are."""
    applied = store.marks("applied_patterns") if patterns else set()
    if not (new := [pattern for pattern in patterns if _digest(pattern, project) not in applied]):
        return Recipe(patterns)
    sample = _sample(store, heads)
    held_back = [pattern for pattern in new if _is_too_wide(re.compile(pattern), sample)]
    # Once a pattern has rewritten something it stays in use, or every retro might read all transcripts again.
    if sample.texts and len(held_back) < len(new):
        allow(store, [pattern for pattern in new if pattern not in held_back], project)
    if held_back:
        numbers = ", ".join(str(patterns.index(pattern) + 1) for pattern in held_back)
        warn(
            f"item {numbers} of secrets.patterns matches much ordinary text. Its matches are hidden, but the event "
            "store keeps them; narrow it, or erase them for good with `harness-retro archive --rewrite PROJECT`."
        )
    return Recipe([pattern for pattern in patterns if pattern not in held_back], held_back)


def allow(store: Store, patterns: Sequence[str], project: Project | None) -> None:
    """For that project alone, since what is narrow in one history may be wide in another."""
    digests = {_digest(pattern, project) for pattern in patterns}
    store.set_marks("applied_patterns", store.marks("applied_patterns") | digests)


class _Sample(Redactor):
    """Changes nothing, and so learns which texts redaction would look at."""

    def __init__(self) -> None:
        self.texts = set[str]()
        # Of models and tools. The counts and the cost go by them, so no pattern may erase even one.
        self.names = set[str]()

    def __call__(self, text: str) -> str:
        self.texts.add(text)
        return text


def _sample(store: Store, heads: Sequence[Head]) -> _Sample:
    """From the start of some transcripts, or from the store where one is gone."""
    dated, sample = [head for head in heads if head.starts], _Sample()
    for head in dated[:: len(dated) // _FILES_SAMPLED + 1]:
        beginning = replace(head, file=head.file._replace(size=min(head.file.size, _BYTES_SAMPLED)))
        try:
            _, notes, log = read_job(Recipe(()), Job(beginning))
        except OSError:
            if not store.has_notes(head.file):
                continue
            notes, log = store.notes(head.file), store.log(head.file)
        scrub(notes, log, sample)
        sample.names.update([turn.model for turn in notes.turns], [call.tool for call in notes.calls])
    return sample


def _is_too_wide(pattern: re.Pattern[str], sample: _Sample) -> bool:
    def changes_much(texts: Collection[str], fewest: int) -> bool:
        return sum(_hides_plain_text(pattern, text) for text in texts) >= max(fewest, _WIDE_SHARE * len(texts))

    return (
        any(map(pattern.search, sample.names))
        or changes_much(_ORDINARY, 1)
        or changes_much(sample.texts, _FEWEST_TEXTS)
    )


def _hides_plain_text(pattern: re.Pattern[str], text: str) -> bool:
    hidden = (text[slice(*value_span(found))] for found in pattern.finditer(text))
    return any(part and not _LIKE_A_SECRET.fullmatch(part) for part in hidden)


def _digest(pattern: str, project: Project | None) -> bytes:
    """A pattern may be the secret itself."""
    return hashlib.sha256(ascii((pattern, project and (project.path, project.also))).encode()).digest()
