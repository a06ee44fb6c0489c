"""Narrows a text down to the few patterns that may match it. Most texts are cleared by the first pass alone."""

import re
from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from harness_retro.redaction import formats
from harness_retro.redaction.context import Context
from harness_retro.redaction.contexts import FAMILIES
from harness_retro.redaction.sieve import Sieve, as_bytes

# The first sieve has a pattern for each family, then this one, then those of the known shapes.
_COLOUR = len(FAMILIES)
# How a word may go on after a hint. Without this, `path`, `author` and `passed` would open the gate to most texts.
_WORD_END = r"(?:word|wd|phrase|code|ential|orization|d)?s?(?:(?-i:[^a-z])|\z)"


class Suspects(Struct, frozen=True):
    """What a text may hold."""

    colours: bool
    known_shape: bool
    unknown_key: bool
    contexts: list[Context]


def suspects_in(text: str) -> Suspects | None:
    """None if the text is surely clean."""
    data = as_bytes(text)
    passed, unknown_key = _first_sieve().suspects(data), formats.may_hold_unknown_key(data)
    if not (passed or unknown_key):
        return None
    contexts = [FAMILIES[it][number] for it in passed if it < _COLOUR for number in _sieve_of(it).suspects(data)]
    return Suspects(_COLOUR in passed, bool(passed) and passed[-1] > _COLOUR, unknown_key, contexts)


@cache
def _first_sieve() -> Sieve:
    gates = [(_gate(family), re.IGNORECASE) for family in FAMILIES]
    return Sieve([*gates, *((source, re.ASCII) for source in (formats.COLOUR, *formats.SIGNS_OF_A_KNOWN_SHAPE))])


def _gate(family: Iterable[Context]) -> str:
    hints = sorted({hint for context in family for hint in context.gate or context.hints})
    words = [hint for hint in hints if hint.isascii() and hint[-1].isalpha()]
    others = [re.escape(hint) for hint in hints if hint not in words]
    return "|".join([*others, f"(?:{'|'.join(map(re.escape, words))}){_WORD_END}"] if words else others)


@cache
def _sieve_of(family: int) -> Sieve:
    return Sieve([(context.source, context.flags) for context in FAMILIES[family]])
