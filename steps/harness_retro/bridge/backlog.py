"""Reads the backlog's items, each an `RT-n` with a title, a text and a due date, from drafts as people left them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from harness_retro.bridge.plain import plain_line, plain_text
from harness_retro.core.errors import BadInputError
from harness_retro.core.period import is_day
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros import outline
from harness_retro.retros.document import Document, read_any_draft, read_document
from harness_retro.retros.outline import BacklogItem, WrittenFinding

_NUMBER = re.compile(r"RT-\d+[\s.:—–-]*", re.IGNORECASE)
# The lines of an item up to its first blank line or nested block are one sentence, wrapped.
_WRAPPED = re.compile(r"(?:[ \t]*(?![-*+]\s|\d+[.)]\s|[#>|<]|```|~~~)\S.*(?:\n|\Z))*")
_DUE = re.compile(
    r"(?P<bracket>[(\[])?\b(?:due(?: date| by| on)?|срок(?: до)?)(?:\s*[:=—–-]\s*|\s+)"
    r"(?P<day>\d{1,4}[-./]\d{1,2}(?:[-./]\d{1,4})?)(?(bracket)[)\]]?)",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"\bdue\b(?!\s+to\b)|\bсрок\s*(?:[:—–\d]|до\b)", re.IGNORECASE)
_DUE_REMEDY = "write it as `due 2026-11-15`"


@dataclass(frozen=True)
class Item:
    """All the checkboxes with one number in one draft. Its texts are plain and redacted."""

    id: str
    title: str
    text: str
    due: str | None
    # The key of its finding, if a rule raised that.
    finding: str | None


@dataclass
class Backlog:
    # The items of the retro that is pushed.
    items: list[Item] = field(default_factory=list)
    # The numbers that are ticked in any retro. A ticked item is not carried over, so no later draft has it.
    ticked: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def read_backlog(path: Path, drafts: list[Path], redact: Redactor) -> Backlog:
    """`drafts` are all of the harness's, oldest first, `path` among them."""
    documents = {draft: read_document(draft) if draft == path else read_any_draft(draft) for draft in drafts}
    backlog = Backlog(ticked=_ticked(documents.values()))
    # The first heading with a number is the finding; later retros only refer to it.
    findings = {it.id: (document, it) for document in reversed(documents.values()) for it in outline.findings(document)}
    for number, boxes in _by_number(documents[path]).items():
        if number:
            item = _item(number, boxes, documents[path], findings.get(number), path, redact)
            backlog.items.append(item)
            if not item.due and any(_has_vague_date(_box_text(box, documents[path], redact)) for box in boxes):
                backlog.warnings.append(f"{path}:{boxes[0].start + 1}: {number} gets no due date; {_DUE_REMEDY}.")
        else:
            remedy = "this item has no number, so it is not pushed; start it with a new RT-n."
            backlog.warnings += [f"{path}:{box.start + 1}: {remedy}" for box in boxes if not box.is_done]
    if not backlog.items:
        backlog.warnings.append(f"{path} has no backlog item such as `- [ ] RT-1 Mend the hook`.")
    return backlog


def _by_number(document: Document) -> dict[str | None, list[BacklogItem]]:
    boxes = defaultdict(list)
    for box in outline.backlog(document):
        boxes[box.id].append(box)
    return boxes


def _ticked(documents: Iterable[Document]) -> set[str]:
    """The last draft that has a number decides. A line that was ticked once counts as ticked in later drafts too."""
    lines: set[str] = set()
    is_done = {}
    for document in documents:
        for number, boxes in _by_number(document).items():
            lines.update(box.text for box in boxes if box.is_done)
            is_done[number] = all(box.text in lines for box in boxes)
    return {number for number, done in is_done.items() if number and done}


def _item(
    number: str,
    boxes: list[BacklogItem],
    draft: Document,
    written: tuple[Document, WrittenFinding] | None,
    path: Path,
    redact: Redactor,
) -> Item:
    texts = [_box_text(box, draft, redact) for box in boxes]
    days = [_due_date(text, f"{path}:{box.start + 1}") for box, text in zip(boxes, texts, strict=True)]
    open_days = [day for box, day in zip(boxes, days, strict=True) if day and not box.is_done]
    title = _without_due_date(texts[0].partition("\n")[0])
    key, heading, body = None, "", ""
    if written:
        document, finding = written
        key, heading = finding.key, plain_line(finding.title, redact)
        body = plain_text("\n".join(document.lines[finding.start + 1 : finding.end]), redact)
    text = "\n\n".join(filter(None, (*texts, heading and f"{number} {heading}", body)))
    day = min(open_days or filter(None, days), default=None)
    return Item(number, f"{number} {title or heading}".strip(), text, day, key)


def _box_text(box: BacklogItem, draft: Document, redact: Redactor) -> str:
    """Its sentence on one line, without the number, and then what is nested in it."""
    rest = "\n".join(draft.lines[box.start + 1 : box.end])
    end = found.end() if (found := _WRAPPED.match(rest)) else 0
    sentence = _NUMBER.sub("", plain_line(f"{box.text}\n{rest[:end]}", redact), count=1)
    return f"{sentence}\n\n{plain_text(dedent(rest[end:]), redact)}".rstrip()


def _due_date(text: str, place: str) -> str | None:
    """From `due 2026-11-15`. The earliest, if there are several."""
    days = [found["day"] for found in _DUE.finditer(text)]
    for day in days:
        if not is_day(day):
            raise BadInputError(f"{place}: the due date '{day}' is no real date in the form YYYY-MM-DD; {_DUE_REMEDY}.")
    return min(days, default=None)


def _has_vague_date(text: str) -> bool:
    """Such as `due Friday`."""
    return _VAGUE.search(_without_due_date(text)) is not None


def _without_due_date(text: str) -> str:
    parts = _DUE.sub("\0", text).split("\0")
    if len(parts) == 1:
        return text
    return " ".join(filter(None, (part.lstrip(" ,;:.").rstrip(" ,;:—–-") for part in parts)))
