"""Tells the numbers of findings from other things that are spelled `RT-n`, such as a tracker's tickets."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.retros import outline
from harness_retro.retros.boxes import box_in
from harness_retro.retros.document import Document

# A number that may be another system's counts only if it is at most this far above those that are surely ours.
_PLAUSIBLE_LEAP = 1000

_CODE = re.compile(r"(?<!`)(`{1,9})(?!`)(.{1,2000}?)(?<!`)\1(?!`)")
_LINK = re.compile(r"\[([^\[\]]*)\]\(((?>[^()]|\([^()]*\))*+)\)")
_ADDRESS = re.compile(r"^\s*\[[^\[\]^]+\]:\s*\S+\s*$|</?[a-z][^<>]*>|(?:://|\bwww\.)[^\s|]*", re.IGNORECASE)
_QUOTATION = re.compile(r"“[^“”]*”|«[^«»]*»")
# A path, a query or a branch, in a word whose numbers are each replaced by \0. `RT-1/RT-2` is none of them.
_OF_A_NAME = re.compile(
    r"""
      (?: \w[/\\] | ^[^\w\0]*/ ) \0     # feature/RT-1, ../RT-1
    | \w/ [^\0/]* \0                    # example.com/issues?q=RT-1
    | \w[=?] \0                         # id=RT-1
    | \0 [-./\\] [a-z]                  # RT-1-fix, RT-1.md, RT-1/notes
    """,
    re.VERBOSE,
)


class Mentions(Struct, frozen=True):
    sure: set[int] = set()
    # Those that may be another system's.
    doubtful: set[int] = set()


def mentions_in(document: Document) -> Mentions:
    """Blocks and code fences are left out: they quote transcripts and programs, which may say anything."""
    ids = [it.id for it in outline.findings(document)] + [it.id for it in outline.backlog(document) if it.id]
    found = Mentions(set(map(outline.number_of, ids)))
    for line in (document.lines[number] for number in document.prose):
        if outline.ids_in(line):
            plain, set_apart = _split(line)
            found.sure.update(_numbers(plain))
            found.doubtful.update(_numbers(set_apart))
    return found


def highest_number(mentions: Mentions) -> int:
    highest = max(mentions.sure, default=0)
    return max([highest, *(number for number in mentions.doubtful if number <= highest + _PLAUSIBLE_LEAP)])


def _split(line: str) -> tuple[str, str]:
    """The line's plain words, and those that may name a ticket. Addresses and other code are dropped."""
    set_apart = []

    def without_code(span: re.Match[str]) -> str:
        if outline.NUMBER.fullmatch(span[2].strip()):
            set_apart.append(span[2])
        return " "

    def without_link(link: re.Match[str]) -> str:
        text = _ADDRESS.sub(" ", link[1])
        # A tracker's link has the ticket's number in its address too.
        if outline.ids_in(text) & outline.ids_in(link[2]):
            set_apart.append(text)
            return " "
        return f" {text} "

    line = _CODE.sub(without_code, line)
    # A finding's title and its item quote the transcripts.
    if line.lstrip().startswith("#") or box_in(line):
        line = _QUOTATION.sub(" ", line)
    return _ADDRESS.sub(" ", _LINK.sub(without_link, line)), " ".join(set_apart)


def _numbers(text: str) -> Iterator[int]:
    for word in text.replace("|", " ").split():
        if (ids := outline.ids_in(word)) and not _OF_A_NAME.search(outline.NUMBER.sub("\0", word)):
            yield from map(outline.number_of, ids)
