"""The `RT-n` numbers. They run through the whole harness, and a number never moves or is given twice."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from harness_retro.measures.metrics_file import GivenNumber, read_if_whole
from harness_retro.retros import outline
from harness_retro.retros.document import Document, parse, read_any_draft
from harness_retro.retros.earlier import EarlierFinding, EarlierRetros
from harness_retro.retros.ledger import Ledger
from harness_retro.retros.merge import deleted_findings, if_edited


class FindingNumber(Struct, frozen=True, omit_defaults=True):
    id: str
    # The earlier finding that it is, if that is still open. It then gets no heading in this draft.
    still_open: EarlierFinding | None = None
    # Its number in an earlier retro that closed it.
    closed_as: str | None = None
    # The owner has removed it from this draft.
    is_deleted: bool = False


class Numbering(Struct, frozen=True):
    # For each of the period's findings.
    by_key: dict[str, FindingNumber]
    # For the metrics file: every number that this retro has given, lapsed ones too, then those still open.
    given: list[GivenNumber]
    # For a finding that the owner wants to add. None when the draft has findings already.
    next_free: int | None
    # Of the findings and backlog items that this draft has or follows up.
    jira_keys: dict[str, str]


def read_own_draft(path: Path) -> Document:
    return read_any_draft(path) if path.exists() else parse("")


def ids_given(kept_metrics: Path, draft: Document) -> dict[str, str]:
    """By key. The draft's headings win, since the owner may renumber; the metrics file remembers deleted findings."""
    given = kept.findings if (kept := read_if_whole(kept_metrics)) else None
    written = outline.ids_by_key(draft)
    taken = set(written.values())
    remembered = {
        it.key: it.id for it in given or () if not it.open_since and (it.key in written or it.id not in taken)
    }
    return remembered | written


def number_findings(
    keys: Sequence[str],
    given: dict[str, str],
    draft: Document,
    earlier: EarlierRetros,
    ledger: Ledger,
) -> Numbering:
    """`keys` are in the order of rank. Writing the draft changes nothing in the result, so a rerun is up to date."""
    draft = if_edited(draft)
    before = {finding.key: finding for finding in earlier.numbered}
    open_before = {key: before[key] for key in keys if key in before and not before[key].is_done}
    # A number that was shared with another open retro is that retro's, once it has been merged into this checkout.
    shared = {key for key, it in open_before.items() if given.get(key) == it.id} - outline.ids_by_key(draft).keys()
    given = {key: finding_id for key, finding_id in given.items() if key not in shared}
    still_open = {key: finding for key, finding in open_before.items() if key not in given}
    has_headings = len(keys) > len(still_open) or bool(outline.findings(draft))
    deleted = deleted_findings(draft)
    ids = _with_new_ids(given, [key for key in keys if key not in given and key not in still_open], deleted, ledger)

    def number_of(key: str) -> FindingNumber:
        if key in still_open:
            return FindingNumber(still_open[key].id, still_open[key])
        closed_as = before[key].id if key in before and before[key].is_done else None
        return FindingNumber(ids[key], None, closed_as, ids[key] in deleted)

    by_key = {key: number_of(key) for key in keys}
    mentioned = outline.ids_in("\n".join(draft.outside_blocks() + earlier.open_items))
    mentioned.update([it.id for it in earlier.findings], [it.id for it in by_key.values()])
    return Numbering(
        by_key,
        given=[
            *(GivenNumber(finding_id, key) for key, finding_id in ids.items()),
            *(GivenNumber(finding.id, key, finding.retro) for key, finding in still_open.items()),
        ],
        next_free=None if has_headings else ledger.next_free([*ids.values(), *deleted]),
        jira_keys={item: key for item, key in earlier.jira_keys.items() if item in mentioned},
    )


def _with_new_ids(given: dict[str, str], keys: list[str], deleted: set[str], ledger: Ledger) -> dict[str, str]:
    used, kept = {*given.values(), *deleted}, dict[str, str]()
    for key, finding_id in ledger.numbers_to_keep(keys).items():
        if finding_id not in used:
            kept[key] = finding_id
            used.add(finding_id)
    free = itertools.count(ledger.next_free(used))
    return given | {key: kept.get(key) or f"RT-{next(free)}" for key in keys}
