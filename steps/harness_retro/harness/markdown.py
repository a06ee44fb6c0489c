"""Tells the prose of a document from its code. The client takes imports only from the prose."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.harness.structured import front_matter_length

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,500}?)(?<!`)\1(?!`)")
_FENCE = re.compile(r"[\s>]*+(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}+(?!.*`)|~{3,}+)\s*([\w-]*)")
_IMPORT = re.compile(r"(?:^|\s)[*_]{0,2}@((?:\\ |[^\s\\])+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)")


class Line(Struct, frozen=True):
    number: int
    text: str
    # The language of the code block that it stands in, which may be empty. None in prose.
    language: str | None
    # The last heading before it.
    heading: str


def body_lines(lines: list[str]) -> Iterator[Line]:
    """Without the front matter, the fences, and the comments, which the client strips."""
    fence, language, heading, is_comment = "", "", "", False
    start = front_matter_length(lines)
    for number, text in enumerate(lines[start:], start=start + 1):
        found = _FENCE.match(text)
        if fence:
            if found and found[1].startswith(fence) and not found[2]:
                fence = ""
            else:
                yield Line(number, text, language, heading)
        elif is_comment or text.lstrip().startswith("<!--"):
            is_comment = "-->" not in text
        elif found:
            fence, language = found[1], found[2].lower()
        else:
            heading = text if re.match(r"#{1,6} ", text) else heading
            yield Line(number, _COMMENT.sub("", text), None, heading)


def imports_in(lines: list[str]) -> dict[str, int]:
    """The path of each `@path`, and the first line that has it."""
    found: dict[str, int] = {}
    for line in body_lines(lines):
        if line.language is None and "@" in line.text:
            for written in _IMPORT.findall(CODE_SPAN.sub(" ", line.text)):
                if re.match(r"[\w.~/]", path := written.partition("#")[0].replace("\\ ", " ").rstrip("*")):
                    found.setdefault(path, line.number)
    return found
