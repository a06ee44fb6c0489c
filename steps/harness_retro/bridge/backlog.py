"""Reads the backlog's items, each an `RT-n` with a title, a text and a due date, from drafts as people left them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness_retro.bridge.checkout import Checkout
from harness_retro.bridge.entries import DUE_REMEDY, Entry, issue_title, read_entries
from harness_retro.bridge.lineage import PUSHED, Lineage, Share
from harness_retro.bridge.plain import plain_line, plain_text
from harness_retro.bridge.sightings import Sighting
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros import outline
from harness_retro.retros.document import read_any_draft, read_document


@dataclass(frozen=True)
class Item:
    """All of one item's checkboxes in one draft. Its texts are plain and redacted."""

    id: str
    title: str
    text: str
    due: str | None
    # The key of its finding, if a rule raised that.
    finding: str | None
    # The other retros that raised the same finding under this number, as two open ones may.
    twins: frozenset[str] = frozenset()


@dataclass
class Backlog:
    """Where several items share a number, all but `left_out` and `seen` speak only of the one that has the issue."""

    # The items of the retro that is pushed.
    items: list[Item] = field(default_factory=list)
    # The numbers that are ticked in any retro. A ticked item is not carried over, so no later draft has it.
    ticked: set[str] = field(default_factory=set)
    # The numbers whose verdict in that retro is surely on this item.
    judged: set[str] = field(default_factory=set)
    # What that retro has under a number that is another item's.
    left_out: list[Entry] = field(default_factory=list)
    # For its items that were pushed under another number: that one, by their present number.
    former_numbers: dict[str, str] = field(default_factory=dict)
    # For the hub to remember: all the entries of all the drafts, and the names of those.
    seen: list[Sighting] = field(default_factory=list)
    retros: set[str] = field(default_factory=set)
    # Retros that were pushed from here and are gone.
    lost: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def read_backlog(
    path: Path, drafts: list[Path], redact: Redactor, checkout: Checkout | None = None, known: Iterable[Sighting] = ()
) -> Backlog:
    """`drafts` are all of the harness's, oldest first, `path` among them. `known` is what the hub remembers."""
    checkout = checkout or Checkout(path.parent)
    documents = {draft: read_document(draft) if draft == path else read_any_draft(draft) for draft in drafts}
    entries = {draft: read_entries(draft, document, redact) for draft, document in documents.items()}
    backlog, known_by_number = Backlog(retros={draft.stem for draft in drafts}), defaultdict(list)
    pushed_as: dict[tuple[str, str], str] = {}
    for sighting in known:
        if sighting.is_pushed and sighting.title:
            pushed_as[sighting.retro, _words(sighting.title)] = sighting.number
        known_by_number[sighting.number].append(sighting)
        if sighting.place and checkout.has_lost(sighting.place):
            backlog.lost.add(sighting.retro)
    moved = {draft: _former_numbers(found, pushed_as) for draft, found in entries.items()}
    backlog.former_numbers = moved[path]
    for number in dict.fromkeys(number for found in (entries[path], *entries.values()) for number in found):
        lineage = Lineage(known_by_number[number], checkout, redact)
        for draft, found in entries.items():
            if number in found:
                lineage.add(found[number], was_renumbered=number in moved[draft])
        _take(backlog, number, lineage, path)
    remedy = "this item has no number, so it is not pushed; start it with a new RT-n."
    unnumbered = (box for box in outline.backlog(documents[path]) if not (box.id or box.is_done))
    backlog.warnings += [f"{path}:{box.start + 1}: {remedy}" for box in unnumbered]
    if not (backlog.items or backlog.left_out):
        backlog.warnings.append(f"{path} has no backlog item such as `- [ ] RT-1 Mend the hook`.")
    return backlog


def _former_numbers(entries: dict[str, Entry], pushed_as: dict[tuple[str, str], str]) -> dict[str, str]:
    """For each item whose words this retro pushed under a number that no longer has them: that number."""
    written = [(entry, _words(box.title)) for entry in entries.values() for box in entry.boxes]
    still_there = {(entry.number, words) for entry, words in written}
    return {
        entry.number: former
        for entry, words in written
        if (former := pushed_as.get((entry.retro, words))) and (former, words) not in still_there
    }


def _words(title: str) -> str:
    return outline.with_id(title, "")


def _take(backlog: Backlog, number: str, lineage: Lineage, path: Path) -> None:
    shares = lineage.shares
    current = [share for share in shares if share.entry.path == path and share.entry.boxes]
    # A number that has no issue yet goes to the first item that is pushed with it.
    holder = PUSHED if lineage.known else (current or shares)[0].item
    own = [share.entry for share in shares if share.item == holder]
    for share in current:
        if share.item == holder:
            item = _item(share.entry, own, lineage.redact, backlog.warnings)
            backlog.items.append(replace(item, twins=_twins(share.entry, lineage) - backlog.lost))
        else:
            backlog.left_out.append(share.entry)
    if _is_ticked(own):
        backlog.ticked.add(number)
    if _judged_items(shares, path.stem) == {holder}:
        backlog.judged.add(number)
    for share in shares:
        entry, place = share.entry, lineage.checkout.place_of(share.entry.path)
        for title in [box.title for box in entry.boxes] or [""]:
            backlog.seen.append(Sighting(number, share.item == holder, title, entry.key or "", entry.retro, place))


def _twins(entry: Entry, lineage: Lineage) -> frozenset[str]:
    """An entry with a `Watch:` line was raised in its draft, and not carried into it."""
    if not (entry.key and entry.heading and entry.heading.watch):
        return frozenset()
    return frozenset(it.retro for it in lineage.known if it.key == entry.key and it.place) - {entry.retro}


def _is_ticked(entries: list[Entry]) -> bool:
    """The last draft that has the item decides. A line that was ticked once counts as ticked in later drafts too."""
    backlogs = [[box.written for box in entry.boxes] for entry in entries if entry.boxes]
    ticked = {box.text for boxes in backlogs for box in boxes if box.is_done}
    return bool(backlogs) and all(box.text in ticked for box in backlogs[-1])


def _judged_items(shares: list[Share], retro: str) -> set[int]:
    """A retro judges the first heading with the number, as long as the last draft carries it. Both must agree."""
    so_far = [share for share in shares if share.entry.retro <= retro]
    first_heading = [share for share in so_far if share.entry.heading][:1]
    return {share.item for share in first_heading + so_far[-1:]}


def _item(entry: Entry, history: list[Entry], redact: Redactor, warnings: list[str]) -> Item:
    number, boxes = entry.number, entry.boxes
    days = [box.due_date() for box in boxes]
    open_days = [day for box, day in zip(boxes, days, strict=True) if day and not box.written.is_done]
    due = min(open_days or filter(None, days), default=None)
    if not due and any(box.has_vague_date for box in boxes):
        warnings.append(f"{boxes[0].place}: {number} gets no due date; {DUE_REMEDY}.")
    # The first heading with a number is the finding; later retros only refer to it.
    raised = next((it for it in history if it.heading), entry)
    heading, body = "", ""
    if finding := raised.heading:
        heading = plain_line(finding.title, redact)
        body = plain_text("\n".join(raised.document.lines[finding.start + 1 : finding.end]), redact)
    text = "\n\n".join(filter(None, (*(box.text for box in boxes), heading and f"{number} {heading}", body)))
    return Item(number, boxes[0].title or issue_title(number, heading), text, due, raised.key)
