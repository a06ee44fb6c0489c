"""Cutting text, and keeping it from acting on a terminal."""

import difflib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime

# Control characters other than tab and newline, line separators, and the marks that reorder what is shown.
ACTIVE_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


def inert(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return ACTIVE_CHARACTERS.sub(" ", _COLOUR_CODE.sub("", text))


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis where some were dropped."""
    return text if len(text) <= limit else (text[: limit - 1] + "…")[:limit]


def lowered_in_place(text: str) -> str:
    """In lower case, with every character at its old index. İ is the one letter that would become two."""
    return text.replace("İ", "i").lower()


def places(part: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(part, place + 1)) >= 0:
        yield place


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_text(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"


def ago(epoch: float, now: float) -> str:
    seconds = max(now - epoch, 0)
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"


def local_time(epoch: float, with_seconds: bool = False) -> str:
    """In this machine's time zone, which it names."""
    clock = "%H:%M:%S" if with_seconds else "%H:%M"
    return datetime.fromtimestamp(epoch, UTC).astimezone().strftime(f"%Y-%m-%d {clock} %Z")


def shell_word(text: str) -> str:
    """Quoted only where a shell needs it. The result also survives `one_line`."""
    if re.fullmatch(r"[\w@%+:,./-][\w@%+=:,./-]*", text):
        return text
    quoted = "'" + text.replace("'", "'\\''") + "'"
    return re.sub(r"(?<= )(?= )|[^ ]", _spelled_out, quoted)


def _spelled_out(found: re.Match[str]) -> str:
    if not found[0]:
        return "''"
    octets = "".join(f"\\{octet:03o}" for octet in os.fsencode(found[0]))
    return found[0] if found[0].isprintable() else f"'$'{octets}''"


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or all of them."""
    names = list(known)
    nearest = difflib.get_close_matches(word.lower(), names, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"use one of: {', '.join(names)}."


def misspelled_key(keys: Iterable[str], known: Collection[str]) -> str | None:
    """The fault of an object with a key that is nearly a known one. Other keys are the owner's own notes."""
    for key in keys:
        if key not in known and (meant := difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.75)):
            return f"has the key '{key}' (did you mean '{meant[0]}'?)"
    return None
