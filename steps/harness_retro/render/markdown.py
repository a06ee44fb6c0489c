"""Makes any text inert in Markdown: in a paragraph, a heading, a table cell or an HTML comment."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from harness_retro.core.text import one_line
from harness_retro.redaction.redactor import REDACTED

# An underscore inside a word is harmless, and common enough to be worth leaving alone.
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-]|(?<= )#+$")
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)")
# Inert in a code span too, but a program that reads the raw file could take them for markup.
_TAG_OR_COMMENT = re.compile(r"<(?!redacted>)/?[A-Za-z][^<>]*+>|<!--|-->")


def text(value: str) -> str:
    """One line that renders as exactly these characters."""
    escaped = _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", one_line(value)))
    parts = (part.replace("<", "&lt;").replace(">", "&gt;") for part in escaped.split(REDACTED))
    return f"`{REDACTED}`".join(parts).replace(f"{REDACTED}``{REDACTED}", REDACTED * 2)


def code(value: str, in_table: bool = False) -> str:
    value = one_line(value)
    if not value or _TAG_OR_COMMENT.search(value) or (in_table and "\\|" in value):
        return text(value)
    fence = "`" * (max(map(len, re.findall("`+", value)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return fence + padding + (value.replace("|", "\\|") if in_table else value) + padding + fence


def code_block(lines: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", lines))])
    return f"{fence}{language}\n{lines}\n{fence}"


def owners(markdown: str) -> str:
    """A line that is Markdown already: only a bare pipe or a comment could harm a table or a block."""
    return re.sub(r"(?<!\\)\|", r"\\|", markdown).replace("<!--", "&lt;!--")


def comment_word(value: str) -> str:
    """Percent-encodes whatever could end an HTML comment or a word."""
    return re.sub(r"[^\w./-]|-(?=-|$)", lambda found: quote(found[0]).replace("-", "%2D"), value)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Iterable[int] = ()) -> str:
    """Nothing at all when there are no rows. Cells must be escaped already."""
    body = list(rows)
    aligned = set(right)
    rule = ["---:" if column in aligned else "---" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body)) if body else ""


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def first_few(items: Sequence[str], most: int) -> str:
    return ", ".join([*items[:most], "…"] if len(items) > most else items)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))
