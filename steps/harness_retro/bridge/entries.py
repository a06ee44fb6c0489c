"""What one draft says under one number: its checkboxes, each with a title and a due date, and its heading."""

import re
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from harness_retro.bridge.agent.params import LONGEST_LINE
from harness_retro.bridge.agent.rich_text import length
from harness_retro.bridge.plain import plain_line, plain_text
from harness_retro.core.errors import BadInputError
from harness_retro.core.period import is_day
from harness_retro.core.text import shorten
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros import outline
from harness_retro.retros.document import Document
from harness_retro.retros.outline import BacklogItem, WrittenFinding

DUE_REMEDY = "write it as `due 2026-11-15`"
_NUMBER = re.compile(r"RT-\d+[\s.:—–-]*", re.IGNORECASE)
# The lines of an item up to its first blank line or nested block are one sentence, wrapped.
_WRAPPED = re.compile(r"(?:[ \t]*(?![-*+]\s|\d+[.)]\s|[#>|<]|```|~~~)\S.*(?:\n|\Z))*")
_DUE = re.compile(
    r"(?P<bracket>[(\[])?\b(?:due(?: date| by| on)?|срок(?: до)?)(?:\s*[:=—–-]\s*|\s+)"
    r"(?P<day>\d{1,4}[-./]\d{1,2}(?:[-./]\d{1,4})?)(?(bracket)[)\]]?)",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"\bdue\b(?!\s+to\b)|\bсрок\s*(?:[:—–\d]|до\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Checkbox:
    written: BacklogItem
    # Such as `docs/retro/2026-11-08.md:17`.
    place: str
    # Plain and redacted: its sentence on one line, without the number, and then what is nested in it.
    text: str
    # As an issue would have it, with the number. Empty if the checkbox has no words.
    title: str

    def due_date(self) -> str | None:
        """From `due 2026-11-15`. The earliest, if there are several."""
        days = [found["day"] for found in _DUE.finditer(self.text)]
        for day in days:
            if not is_day(day):
                raise BadInputError(
                    f"{self.place}: the due date '{day}' is no real date in the form YYYY-MM-DD; {DUE_REMEDY}."
                )
        return min(days, default=None)

    @property
    def has_vague_date(self) -> bool:
        """Such as `due Friday`."""
        return _VAGUE.search(_without_due_date(self.text)) is not None


@dataclass(frozen=True)
class Entry:
    number: str
    path: Path
    document: Document
    boxes: list[Checkbox]
    heading: WrittenFinding | None

    @property
    def retro(self) -> str:
        return self.path.stem

    @property
    def key(self) -> str | None:
        """The key of its finding, if a rule raised that in this draft."""
        return self.heading.key if self.heading else None


def read_entries(path: Path, document: Document, redact: Redactor) -> dict[str, Entry]:
    """By number, in the backlog's order."""
    headings = {finding.id: finding for finding in outline.findings(document)}
    boxes: dict[str, list[Checkbox]] = {}
    for item in outline.backlog(document):
        if item.id:
            text = _text(item, document, redact)
            words = _without_due_date(text.partition("\n")[0])
            box = Checkbox(item, f"{path}:{item.start + 1}", text, words and issue_title(item.id, words))
            boxes.setdefault(item.id, []).append(box)
    return {it: Entry(it, path, document, boxes.get(it, []), headings.get(it)) for it in [*boxes, *headings]}


def issue_title(number: str, words: str) -> str:
    """Cut to Jira's limit, which counts UTF-16 units."""
    cuts = (shorten(f"{number} {words}".strip(), limit) for limit in range(LONGEST_LINE, 0, -1))
    return next(cut for cut in cuts if length(cut) <= LONGEST_LINE)


def _text(item: BacklogItem, draft: Document, redact: Redactor) -> str:
    rest = "\n".join(draft.lines[item.start + 1 : item.end])
    end = found.end() if (found := _WRAPPED.match(rest)) else 0
    sentence = _NUMBER.sub("", plain_line(f"{item.text}\n{rest[:end]}", redact), count=1)
    return f"{sentence}\n\n{plain_text(dedent(rest[end:]), redact)}".rstrip()


def _without_due_date(text: str) -> str:
    parts = _DUE.sub("\0", text).split("\0")
    if len(parts) == 1:
        return text
    return " ".join(filter(None, (part.lstrip(" ,;:.").rstrip(" ,;:—–-") for part in parts)))
