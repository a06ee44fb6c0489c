"""Replaces what looks like a secret. Everything that leaves a transcript passes here before it is cut."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from harness_retro.core.text import lowered_in_place, places
from harness_retro.redaction import formats
from harness_retro.redaction.contexts import (
    CONTEXTS,
    GROUPS,
    Context,
    is_after_a_string,
    is_reference,
    names_a_secret,
)
from harness_retro.redaction.prose import end_of_prose, key_at

if TYPE_CHECKING:
    from harness_retro.redaction.sieve import Sieve

REDACTED = "<redacted>"
# Deeper than any tool's input, and well short of what the JSON writer refuses.
_MAX_DEPTH = 64


class Redactor:
    """The one redaction function, with the owner's own patterns added to the built-in ones."""

    def __init__(self, own_patterns: Iterable[str] = ()) -> None:
        self._own_patterns = list(map(re.compile, own_patterns))

    def __call__(self, text: str) -> str:
        if not text:
            return text
        for pattern in self._own_patterns:
            text = pattern.sub(_replace, text)
        if "-----BEGIN " in text or "PuTTY-" in text:
            text = formats.PRIVATE_KEY.sub(_replace, text)
        tokens, contexts = _sieves()
        if tokens.suspects(text):
            text = _replace_in_words(formats.TOKEN, _replace, text)
        if formats.may_hold_unknown_key(text):
            text = _replace_in_words(formats.UNKNOWN_KEY, _replace_if_random, text)
        suspects = contexts.suspects(text)
        while suspects:
            number = suspects.pop(0)
            if (redacted := _replace_values(CONTEXTS[number], text)) != text:
                text, suspects = redacted, [later for later in contexts.suspects(redacted) if later > number]
        return text

    def changes(self, names: Collection[str]) -> dict[str, str]:
        """Maps those of many short texts that hold a secret to their redactions."""
        joined = "\n".join(names)
        # Mostly none does, which one pass over all of them shows. That will not do for an owner's pattern, which may
        # be tied to the start or the end of a text.
        if not self._own_patterns and self(joined) == joined:
            return {}
        return {name: clean for name in names if (clean := self(name)) != name}

    def value(self, value: Any, depth: int = 0) -> Any:
        """A JSON value with every string redacted, and every value whose key names a secret."""
        if isinstance(value, str):
            return self(value)
        if depth > _MAX_DEPTH:
            return REDACTED
        if isinstance(value, list):
            return [self.value(item, depth + 1) for item in value]
        if isinstance(value, dict):
            return {
                self(key): REDACTED if _is_named_secret(_name_of(key, value), item) else self.value(item, depth + 1)
                for key, item in value.items()
            }
        return value


def _name_of(key: str, holder: dict[str, Any]) -> str:
    """The key, except that in `{"name": "DB_PASSWORD", "value": …}` the value's name is the one beside it."""
    return str(holder.get("name") or holder.get("key") or key) if key == "value" else key


def _is_named_secret(key: str, value: Any) -> bool:
    return type(value) in (str, int) and value != "" and names_a_secret(key) and not is_reference(str(value))


def _secret_span(found: re.Match[str]) -> tuple[int, int]:
    groups = found.groupdict()
    return found.span(next((name for name in GROUPS if groups.get(name)), 0))


def _replace(found: re.Match[str]) -> str:
    start, end = _secret_span(found)
    if start == end:
        return found[0]
    return found.string[found.start() : start] + REDACTED + found.string[end : found.end()]


@cache
def _sieves() -> tuple["Sieve", "Sieve"]:
    """One for the tokens and one for the contexts. A single one has so many states that it is slower than the two."""
    # Imported only now, because a rerun seldom redacts.
    from harness_retro.redaction.sieve import Sieve

    return Sieve([(formats.TOKEN, re.ASCII)]), Sieve([(it.source, it.flags) for it in CONTEXTS])


def _replace_values(context: Context, text: str) -> str:
    lowered, pattern = lowered_in_place(text), context.compiled()
    parts, copied, position = [], 0, 0
    for place in sorted([place for hint in context.hints if hint in lowered for place in places(hint, lowered)]):
        while position <= place:
            position = max(position, place - context.reach)
            if not (found := pattern.match(text, position)):
                # Every start within reach has failed, and need not be tried again for the next hint.
                position += context.reach + 1
                break
            start, end = _secret_span(found)
            position = found.end()
            if is_after_a_string(text, start):
                # What looked like a quoted value is the rest of a command, which may hold a real one.
                position = start
            elif (span := _value_span(text, start, end)) and not is_reference(text[span[0] : span[1]]):
                parts += [text[copied : span[0]], REDACTED]
                copied = span[1]
                position = max(position, copied)
    return "".join([*parts, text[copied:]]) if parts else text


def _value_span(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Where the secret really lies. `token: it should` has none, and in `token: it is 3fa8…` it is further on."""
    if (after_prose := end_of_prose(text, start)) < end:
        return start, end
    if not (key := key_at(text, after_prose)) or is_reference(key["key"]):
        return None
    # A word such as API_KEY2 must stay, or the secret after it would lose its context.
    lowered = key["key"].lower()
    return (start, end) if any(hint in lowered for it in CONTEXTS for hint in it.hints) else key.span("key")


def _replace_in_words(source: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    pattern, parts, copied = re.compile(source, re.ASCII), [], 0
    for start, end in formats.long_words(text):
        parts += [text[copied:start], pattern.sub(replace, text[start:end])]
        copied = end
    return "".join([*parts, text[copied:]])


def _replace_if_random(key: re.Match[str]) -> str:
    return REDACTED if formats.is_random(key[0]) else key[0]
