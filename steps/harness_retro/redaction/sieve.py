"""Tells in one quick pass which of many patterns may match a text, so that the others need not be tried.

RE2 does the pass, on a looser form of each pattern: it has no lookarounds, and is quick only without long counts.
RE2 builds its automaton as it reads, and every loop over free text multiplies the states to build. So a pattern may
show the sieve only its telling part, between the comments `(?#from)` and `(?#to)`. No alternative may cross either.
"""

import re
from collections.abc import Sequence

import re2

_PIECE = re.compile(
    r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?(?:<?[=!]|P<\w+>|>|-?i?:)|(?:[*+?]|\{\d+(?:,\d*)?\})[+?]?|.", re.S
)
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
# In RE2 these classes match only ASCII, so each is widened to all other characters.
_WIDER = {r"\w": r"\w[:^ascii:]", r"\d": r"\d[:^ascii:]", r"\s": r"\s\v\x1c-\x1f[:^ascii:]"}
# Past these, `{1,9}` becomes `{1,}` and `{40}` becomes `{16,}`.
_LONGEST_RANGE, _LONGEST_COUNT = 4, 16


class Sieve:
    def __init__(self, patterns: Sequence[tuple[str, int]]) -> None:
        """Each is the source and the flags of a Python pattern."""
        options = re2.Options()
        options.max_mem = 32 << 20
        self._set, self._all = re2.Set.SearchSet(options), list(range(len(patterns)))
        for source, flags in patterns:
            self._set.Add(_loosened(source, flags))
        # RE2 reports running out of memory as "nothing matched". A pattern that always matches tells the two apart.
        self._set.Add("")
        self._set.Compile()

    def suspects(self, data: bytes) -> list[int]:
        """The numbers of the patterns that may match, in order."""
        found = self._set.Match(data)
        return sorted(found)[:-1] if found else self._all


def as_bytes(text: str) -> bytes:
    """A text as the sieves take it."""
    if text.isascii():
        return text.encode()
    # Python takes the two Turkish letters for cases of i, and RE2 does not.
    return text.replace("ı", "i").replace("İ", "i").encode(errors="replace")


def _loosened(source: str, flags: int) -> str:
    pieces, depth, is_verbose, is_ascii = [], 0, re.VERBOSE & flags != 0, re.ASCII & flags != 0
    telling = source.rpartition("(?#from)")[2].partition("(?#to)")[0]
    for piece in _PIECE.findall(telling):
        if depth:
            depth += (piece[0] == "(") - (piece == ")")
        elif piece in _LOOKAROUNDS:
            depth = 1
        elif not (piece in (r"\b", "$") or (is_verbose and piece.isspace())):
            pieces.append(piece if piece.isalnum() else _loosened_piece(piece, is_ascii))
    pieces += ")" * (sum(piece[0] == "(" for piece in pieces) - pieces.count(")"))
    return f"(?{'i' if flags & re.IGNORECASE else ''}:{''.join(pieces)})"


def _loosened_piece(piece: str, is_ascii: bool) -> str:
    if piece[0] in "*+?":
        return piece[0]
    if piece[0] == "{" and (count := re.match(r"\{(\d+)(,?)(\d*)\}", piece)):
        is_short = count[3] and int(count[3]) <= _LONGEST_RANGE
        return count[0] if is_short else f"{{{min(int(count[1]), _LONGEST_COUNT)},}}"
    if piece.startswith(("(?P", "(?>")):
        return "(?:"
    if is_ascii or piece.startswith("[^") or not (piece in _WIDER or piece[0] == "["):
        return piece
    wider = re.sub(r"\\.", lambda escape: _WIDER.get(escape[0], escape[0]), piece)
    return wider if piece[0] == "[" else f"[{wider}]"
