"""Replaces what looks like a secret. Everything that leaves a transcript passes here before it is cut."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from harness_retro.core import paths
from harness_retro.core.text import lowered_in_place
from harness_retro.redaction import formats
from harness_retro.redaction.context import Context
from harness_retro.redaction.contexts import names_a_secret
from harness_retro.redaction.judges import value_span
from harness_retro.redaction.mark import REDACTED as REDACTED
from harness_retro.redaction.values import is_harmless_under

if TYPE_CHECKING:
    from harness_retro.redaction.suspects import Suspects

# Deeper than any tool's input, and well short of what the JSON writer refuses.
_MAX_DEPTH = 64
# A replacement can bring another value within a pattern's reach. The limit keeps hostile text from chaining them.
_MAX_ROUNDS = 5
_SHORTEST_ECHO = 6
# Where a browser tool names the field that it types into.
_FIELD_KEYS = ("element", "selector", "label")
_SECRET_PLACE = re.compile(r"(?i)passw(?:or)?d|passphrase|secret|token(?![a-z])|api.?key")


class Redactor:
    """The one redaction function, with the owner's own patterns added to the built-in ones."""

    def __init__(self, own_patterns: Iterable[str] = ()) -> None:
        self._own_patterns = list(map(re.compile, own_patterns))

    def __call__(self, text: str) -> str:
        if not text:
            return text
        for pattern in self._own_patterns:
            text = pattern.sub(_replace, text)
        for _ in range(_MAX_ROUNDS):
            if not (suspects := _finder()(text)) or (redacted := self._once(text, suspects)) == text:
                break
            text = redacted
        return text

    def _once(self, text: str, suspects: "Suspects") -> str:
        if not suspects.colours or (plain := re.sub(formats.COLOUR, "", text)) == text:
            return _replace_built_in(text, suspects)
        # A colour code may stand anywhere, even inside a name, so secrets are looked for without them.
        clean = plain
        for pattern in self._own_patterns:
            clean = pattern.sub(_replace, clean)
        if in_plain := _finder()(clean):
            clean = _replace_built_in(clean, in_plain)
        return text if clean == plain else _with_colours(clean, plain, text)

    def value(self, value: Any, depth: int = 0) -> Any:
        """A JSON value with every string redacted, and every value whose key names a secret."""
        if isinstance(value, str):
            return self(value)
        if depth > _MAX_DEPTH:
            return REDACTED
        if isinstance(value, list):
            return self._as_arguments([self.value(item, depth + 1) for item in value])
        if isinstance(value, dict):
            return {
                self(key): REDACTED if _is_named_secret(_name_of(key, value), item) else self.value(item, depth + 1)
                for key, item in value.items()
            }
        return value

    def _as_arguments(self, items: list[Any]) -> list[Any]:
        """A list of words may be a command line, in which a flag marks the next word as secret."""
        if not (all(type(item) is str for item in items) and any(item.startswith("-") for item in items)):
            return items
        secrets = removed_from(line := " ".join(items), self(line))
        return [without(secrets, item) for item in items]


def removed_from(text: str, redacted: str) -> list[str]:
    """What redaction took out of the text, as far as that can be told and is long enough to look for elsewhere."""
    first, *kept = redacted.split(REDACTED)
    removed, position = [], len(first)
    for number, part in enumerate(kept if text.startswith(first) else (), start=1):
        end = len(text) - len(part) if number == len(kept) else text.find(part, position + 1)
        if end < position:
            break
        removed.append(text[position:end])
        position = end + len(part)
    return [secret for secret in removed if len(secret) >= _SHORTEST_ECHO and secret != REDACTED]


def without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, REDACTED)
    return text


def _name_of(key: str, holder: dict[str, Any]) -> str:
    """The key, unless something beside it says what the value is.

    So it is in `{"name": "DB_PASSWORD", "value": …}`, in what a browser tool types into a field, and in the one word
    that is written to a file such as `db_password.txt`.
    """
    if key not in ("value", "text", "content"):
        return key
    is_one_word = type(value := holder[key]) is str and len(value) < 500 and len(value.split()) == 1
    places = (paths.file_name(str(holder.get("file_path", ""))),) if key == "content" else map(holder.get, _FIELD_KEYS)
    if (is_one_word or key != "content") and (secret := _SECRET_PLACE.search(" ".join(map(str, places)))):
        return "password" if is_one_word or secret[0].lower().startswith("pass") else key
    return str(holder.get("name") or holder.get("key") or key) if key == "value" else key


def _is_named_secret(key: str, value: Any) -> bool:
    return type(value) in (str, int) and value != "" and names_a_secret(key) and not is_harmless_under(key, str(value))


def _replace(found: re.Match[str]) -> str:
    start, end = value_span(found)
    if start == end:
        return found[0]
    return found.string[found.start() : start] + REDACTED + found.string[end : found.end()]


@cache
def _finder() -> Callable[[str], "Suspects | None"]:
    # Imported only now, because a rerun seldom redacts.
    from harness_retro.redaction.suspects import suspects_in

    return suspects_in


def _replace_built_in(text: str, suspects: "Suspects") -> str:
    if suspects.known_shape:
        text = _replace_in_words(formats.TOKEN, _replace, re.sub(formats.PRIVATE_KEY, _replace, text))
    if suspects.unknown_key:
        text = _replace_in_words(formats.UNKNOWN_KEY, _replace_if_random, text)
    lowered = lowered_in_place(text) if suspects.contexts else ""
    for context in suspects.contexts:
        if (redacted := _replace_values(context, text, lowered)) is not text:
            text, lowered = redacted, lowered_in_place(redacted)
    return text


def _with_colours(clean: str, plain: str, coloured: str) -> str:
    """Gives the colours back to the lines that held no secret."""
    originals = dict(zip(plain.split("\n"), coloured.split("\n"), strict=True))
    return "\n".join(originals.get(line, line) for line in clean.split("\n"))


def _replace_values(context: Context, text: str, lowered: str) -> str:
    parts, copied = [], 0
    for start, end in context.secrets(text, lowered):
        parts += [text[copied:start], REDACTED]
        copied = end
    return "".join([*parts, text[copied:]]) if parts else text


def _replace_in_words(source: str, replace: Callable[[re.Match[str]], str], text: str) -> str:
    pattern, parts, copied = re.compile(source, re.ASCII), [], 0
    for start, end in formats.long_words(text):
        parts += [text[copied:start], pattern.sub(replace, text[start:end])]
        copied = end
    return "".join([*parts, text[copied:]])


def _replace_if_random(key: re.Match[str]) -> str:
    return REDACTED if formats.is_random(key[0]) else key[0]
