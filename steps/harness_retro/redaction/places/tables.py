"""Secrets in tables, drawn or separated by commas: in the cell after a label, or in the column under it."""

import re
from collections.abc import Iterator

from harness_retro.redaction.context import ODD_WORD, Context
from harness_retro.redaction.judges import Span, secret_like_value
from harness_retro.redaction.names import mentions_a_password
from harness_retro.redaction.values import looks_secret

_HINTS = ("pass", "pwd", "token", "secret", "key", "парол", "токен", "ключ", "секрет")
_LABEL = r"""
    (?: pass(?:word|wd|phrase) | [|│][ ]?pass | pwd | token | secret | (?-i:_KEY)
      | (?:api|access|secret|private|license)[_\ -]?key
      | пароль | токен | ключ | секрет ) (?:[ ]\([\w\ ]{1,20}\)|[ ](?:api|value))? [*`":]{0,3}"""
_REACH = len("private ")
# What parts the cells, in the order in which a header is tried for it.
_BORDERS = (r"[|│┃║]", r"\t", ";", ",", r"[ ]{2,}")
_RULE = r"[\s|:+=\u2500-\u257f-]+"
_LONGEST_ROW = 2000


class _Columns(Context, frozen=True):
    """Its pattern only tells the sieve that a header may be there. No line is read as a row twice."""

    def secrets(self, text: str, lowered: str) -> Iterator[Span]:
        position = 0
        for place in self.hinted_places(lowered):
            if place >= position:
                start, position = text.rfind("\n", 0, place) + 1, _end_of_line(text, place)
                if position - start < _LONGEST_ROW and self.compiled().match(text, max(start, place - self.reach)):
                    spans, position = _under_header(text, start, position)
                    yield from spans
                elif position - start < _LONGEST_ROW:
                    position = place


def _under_header(text: str, start: int, end: int) -> tuple[list[Span], int]:
    """The secrets in the rows under this line, and where those end."""
    border = next((it for it in _BORDERS if re.search(it, text[start:end].strip())), _BORDERS[0])
    # Jira doubles the bars of a header.
    titles = text[start:end].replace("||", "|") if text.startswith("||", start) else text[start:end]
    header = [titles[first:last] for first, last in _cells(titles, 0, len(titles), border)]
    label = re.compile(rf"(?ix) (?:[\w.-]{{1,20}}[ ])? (?:[\w.-]{{0,30}}[_.-])? {_LABEL} | \w{{1,30}}_key | pass")
    columns, spans = [number for number, title in enumerate(header) if label.fullmatch(title)], []
    while columns and end < len(text) and (next_end := _end_of_line(text, end + 1)) - end < _LONGEST_ROW:
        if not re.fullmatch(_RULE, text[end + 1 : next_end]):
            if len(cells := _cells(text, end + 1, next_end, border)) != len(header):
                break
            for column in columns:
                value = text[slice(*cells[column])]
                # A table of tokens may list the names in a grammar or a design system.
                if " " not in value and (
                    looks_secret(value, True) if mentions_a_password(header[column]) else _is_no_name(value)
                ):
                    spans.append(cells[column])
        end = next_end
    return spans, end


def _is_no_name(value: str) -> bool:
    return looks_secret(value) and not re.fullmatch(r"(?:[a-z]+[-.])+\d{1,3}", value)


def _end_of_line(text: str, place: int) -> int:
    return end if (end := text.find("\n", place)) >= 0 else len(text)


def _cells(text: str, start: int, end: int, border: str) -> list[Span]:
    """Without the spaces, quotes and marks of emphasis around each."""
    line = text[start:end]
    start, end = end - len(line.lstrip(" ")), start + len(line.rstrip(" \r"))
    edges = [start, *(edge for found in re.compile(border).finditer(text, start, end) for edge in found.span()), end]
    cells = []
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        first = last - len(text[first:last].lstrip(" \"'`*"))
        cells.append((first, first + len(text[first:last].rstrip(" \"'`*"))))
    return cells


IN_TABLES = (
    _Columns(
        _HINTS, rf"(?: {_LABEL} | [,;\t]pass ) (?: [ ]*+[|│┃║\t] | [,;][^\s] | [ ]{{2}} | [ ]?\r?\n )", reach=_REACH
    ),
    Context(
        _HINTS,
        rf"""{_LABEL} (?: [ ]*+[|│┃║\t][ \t]*+ | [ ]{{2,80}}+ | </t[dh]>\s{{0,40}}+<td>(?:<code>)? ) {ODD_WORD}
             (?=["'`]?(?:[ ]*+(?:[|│┃║\t\r\n<]|$)|[ ]{{2}}))""",
        secret_like_value,
        _REACH,
    ),
)
