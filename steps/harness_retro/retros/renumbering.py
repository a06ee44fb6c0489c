"""After the owner has changed the number in a finding's heading: gives it to the finding's markers and items too."""

from collections import Counter
from collections.abc import Collection

from harness_retro.retros import outline
from harness_retro.retros.document import Document, parse
from harness_retro.retros.outline import BacklogItem


def with_new_numbers(existing: Document, fresh: Document, delivered: Collection[str]) -> Document:
    """Nothing changes but numbers. An item that is still worded as in `fresh` is known by that, else by the markers."""
    lines, renumbered = list(existing.lines), outline.renumbered(existing)
    for change in renumbered.values():
        for marker in (change.block.start, change.block.end - 1):
            lines[marker] = outline.with_id(lines[marker], change.id)
    items, offered = outline.written_items(existing), _ids_by_wording(fresh)
    written, headings = {(it.id, _wording(it)) for it in items}, {it.id for it in outline.findings(existing)}
    by_markers = outline.moves_of(items, existing)
    for item in items:
        if item.id is None or (new := offered.get(_wording(item))) == item.id:
            continue
        is_its_heading = item.id in renumbered and renumbered[item.id].id == new
        # The markers were changed as well, or the heading stands in an earlier draft.
        is_an_orphan = item.id in delivered and item.id not in headings and new not in delivered
        if not (is_its_heading or is_an_orphan) or (new, _wording(item)) in written:
            new = None
        if new := new or by_markers.get(item.id):
            lines[item.start] = outline.with_id(lines[item.start], new)
    return existing if lines == existing.lines else parse("\n".join(lines))


def numbered_as(existing: Document, fresh: Document) -> Document:
    """`fresh` with the numbers of the draft's headings. They differ only if it was saved while the run was going."""
    ids, lines = outline.ids_by_key(existing), list(fresh.lines)
    for finding in outline.findings(fresh):
        if finding.key and ids.get(finding.key, finding.id) != finding.id:
            lines[finding.start] = outline.with_id(lines[finding.start], ids[finding.key])
    return fresh if lines == fresh.lines else with_new_numbers(parse("\n".join(lines)), parse(""), ())


def _wording(item: BacklogItem) -> str:
    return outline.with_id(item.text, "")


def _ids_by_wording(document: Document) -> dict[str, str]:
    items = outline.written_items(document)
    uses = Counter(map(_wording, items))
    return {_wording(item): item.id for item in items if item.id and uses[_wording(item)] == 1}
