"""The tables of a Markdown file, with the texts in each cell that may be a path."""

import re
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from harness_retro.core import limits, paths
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text
from harness_retro.core.text import inert

if TYPE_CHECKING:
    from markdown_it.token import Token
    from markdown_it.utils import EnvType

# For each cell, the texts that may be a path: its code spans, its links and all of it.
Row = list[list[str]]

# The row of dashes under a table's header.
_DELIMITER_ROW = re.compile(r"(?=[^|]*\|)(?=[^-]*-)[\s|:-]+")
# The parser takes quadratic time on some quotations, so it gets their text alone.
_QUOTE_MARKS = re.compile(r"^[ >]*> ?", re.MULTILINE)
# A path stands near the start of its cell, and the parser is slow on a long run of brackets.
_CELL_READ = 500
_LONGEST_LINK = 2_000


def read_tables(path: Path) -> list[list[Row]]:
    """The first row of each is its header."""
    lines = _without_gaps(_QUOTE_MARKS.sub("", read_text(path, limits.SMALL_FILE)).split("\n"))
    if not (cells := _most_cells(lines)):
        return []
    if cells > limits.TABLE_CELLS:
        raise BadInputError(f"{path}: its tables have more than the limit of {limits.TABLE_CELLS:,} cells; cut them.")

    from markdown_it import MarkdownIt

    blocks = MarkdownIt("commonmark").enable("table").disable(["inline", "blockquote"])
    inlines = MarkdownIt("commonmark", {"maxNesting": 3})
    tables: list[list[Row]] = []
    references: EnvType = {}
    in_cell = False
    for token in blocks.parse("\n".join(lines), references):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append([])
        elif in_cell:
            # Whole words, because half a URL may end in its password.
            start = token.content[:_CELL_READ].rpartition(" ")[0] if token.content[_CELL_READ:] else token.content
            tables[-1][-1].append(_texts(inlines.parseInline(start, references)[0].children or []))
        in_cell = token.type in ("th_open", "td_open")
    return tables


def _without_gaps(lines: list[str]) -> list[str]:
    """Markdown ends a table at a blank line, and the rows after one would be silently lost."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    gaps: set[int] = set()
    for above, row, below in zip(filled, filled[1:], [*filled[2:], 0], strict=False):
        is_header = below > row and _DELIMITER_ROW.fullmatch(lines[below])
        if lines[above].startswith("|") and lines[row].startswith("|") and not is_header:
            gaps.update(range(above + 1, row))
    return [line for number, line in enumerate(lines) if number not in gaps]


def _most_cells(lines: list[str]) -> int:
    """Counted before parsing, because the parser fills every short row up to the width of its table."""
    cells = 0
    for _, paragraph in groupby(lines, lambda line: not line.strip(" \t")):
        width = 0
        for line in paragraph:
            if _DELIMITER_ROW.fullmatch(line):
                width = max(width, line.strip().strip("|").count("|") + 1)
            cells += width
    return cells


def _texts(parts: list["Token"]) -> list[str]:
    spans = [part.content for part in parts if part.type == "code_inline"]
    targets = (str(part.attrs["href"]) for part in parts if part.type == "link_open")
    links = [inert(unquote(target)) for target in targets if len(target) <= _LONGEST_LINK]
    whole = "".join(part.content for part in parts)
    texts = [*spans, *whole.split()[:1], *links, whole] if spans or links else [whole, *whole.split()[:1], whole]
    return [_last_name(text) if "://" in text else text for text in texts]


def _last_name(url: str) -> str:
    """Only a URL's last name is kept, because the rest may hold credentials."""
    return paths.file_name(url.partition("?")[0]).rpartition("@")[2]
