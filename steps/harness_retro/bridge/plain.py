"""A draft's Markdown as the text that a reader sees."""

import re
import unicodedata

from markdown_it import MarkdownIt
from markdown_it.token import Token

from harness_retro.core.text import inert
from harness_retro.redaction.redactor import Redactor

_MARKDOWN = MarkdownIt("commonmark")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def plain_text(markdown: str, redact: Redactor) -> str:
    """Redacted before and after: markup can hide a secret's name, and taking it out can break a secret's shape."""
    blocks: list[str] = []
    start, depth, quotes = "", 0, 0
    for token in _MARKDOWN.parse(redact(markdown)):
        if token.type.startswith("list_item"):
            depth += token.nesting
            start = f"{token.info}. " if token.info else "• " if token.nesting > 0 else ""
        elif token.type.startswith("blockquote"):
            quotes += token.nesting
        elif text := _text_of(token).strip("\n").rstrip():
            # A further paragraph of a list item follows it with no blank line.
            gap = "\n" if depth and not start else "\n\n"
            blocks.append(gap + start + "\n".join("> " * quotes + line for line in text.split("\n")))
            start = ""
    return redact(_tidy("".join(blocks))).strip()


def plain_line(markdown: str, redact: Redactor) -> str:
    return redact(" ".join(_tidy(_text_of(_MARKDOWN.parseInline(redact(markdown))[0])).split()))


def _tidy(text: str) -> str:
    """In NFC, so that a title does not count as changed when an editor encodes an accent another way."""
    return unicodedata.normalize("NFC", inert(text))


def _text_of(token: Token) -> str:
    if token.type.startswith("html"):
        return _COMMENT.sub("", token.content)
    if token.type.endswith("break"):
        return "\n"
    if token.children is None:
        return token.content
    parts, address = [], ""
    for child in token.children:
        if child.type == "link_open":
            address = "" if child.markup == "autolink" else f" ({child.attrs['href']})"
        parts.append(address if child.type == "link_close" else _text_of(child))
    return "".join(parts)
