"""The harness's retros in this checkout, on its branches and in its other worktrees, as far as numbers and names go.

A stale branch may hold anything, so nothing is refused here: a file counts for as much as can be read of it.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.memo import Memo, key_of
from harness_retro.measures.metrics_file import SUFFIX, GivenNumber, Scope
from harness_retro.repos.copies import Copy, copies_of, files_in, in_other_worktrees
from harness_retro.retros import outline
from harness_retro.retros.document import parse_copy
from harness_retro.retros.hold import read_hold
from harness_retro.retros.mentions import Mentions, mentions_in

_UNREADABLE = (ValueError, RecursionError, msgspec.ValidationError)


class Entry(Struct, frozen=True):
    """What a number stands for in one draft: a finding, or a backlog item that has no heading there."""

    key: str | None
    title: str


class DraftNumbers(Struct, frozen=True):
    mentions: Mentions = msgspec.field(default_factory=Mentions)
    entries: dict[str, Entry] = {}
    # The numbers whose backlog items are all ticked.
    ticked: set[str] = set()


class KeptNumbers(Struct, frozen=True):
    # None if the metrics file is absent or damaged.
    scope: Scope | None = None
    given: list[GivenNumber] = []


class SeenRetro(Struct, frozen=True):
    # Any Markdown file of the folder may use up a number, so this need not start with a date.
    name: str
    draft: DraftNumbers
    kept: KeptNumbers


class Place(Struct, frozen=True):
    # A branch's name or a worktree's path. None for this checkout.
    name: str | None
    # In the order of their names.
    retros: list[SeenRetro]


class _Findings(Struct, frozen=True):
    findings: list[GivenNumber] | None = None


def read_places(folder: Path, harness: Path, memo_file: Path | None = None) -> list[Place]:
    """`folder` is that of the retros. This checkout comes first."""
    copies = [Copy("", files_in(folder, _is_of_a_retro)), *copies_of(folder, harness, _is_of_a_retro)]
    memo = Memo[DraftNumbers](memo_file, DraftNumbers, __name__) if memo_file else None
    remembered, parsed = memo.read() if memo else {}, dict[bytes, DraftNumbers]()

    # Most places have the same files, so each text is parsed once.
    @cache
    def read_draft(data: bytes) -> DraftNumbers:
        key = key_of(data)
        parsed[key] = remembered.get(key) or _draft_numbers(data)
        return parsed[key]

    read_kept = cache(_kept_numbers)
    places = [_place(copy, read_draft, read_kept) for copy in copies]
    if memo and parsed.keys() != remembered.keys():
        memo.write(parsed)
    return places


def scopes_elsewhere(kept_metrics: Path, hold: Path, harness: Path) -> list[Scope]:
    """What the retro with these files is about on each branch, and in each other worktree, where it may still wait."""
    copies = copies_of(kept_metrics.parent, harness, lambda name: name == kept_metrics.name)
    scopes = [_kept_numbers(data).scope for copy in copies for data in copy.files.values()]
    for path in in_other_worktrees(hold, harness).values():
        with suppress(BadInputError, OSError):
            scopes.append(waiting.retro if (waiting := read_hold(path)) else None)
    return list(filter(None, scopes))


def _is_of_a_retro(file: str) -> bool:
    return file.endswith((".md", SUFFIX)) and not file.startswith(".")


def _place(copy: Copy, read_draft: Callable[[bytes], DraftNumbers], read_kept: Callable[[bytes], KeptNumbers]) -> Place:
    names = sorted({file.removesuffix(SUFFIX if file.endswith(SUFFIX) else ".md") for file in copy.files})
    retros = [
        SeenRetro(name, read_draft(copy.files.get(f"{name}.md", b"")), read_kept(copy.files.get(name + SUFFIX, b"")))
        for name in names
    ]
    return Place(copy.place or None, retros)


def _draft_numbers(data: bytes) -> DraftNumbers:
    draft = parse_copy(data)
    items = [(item.id, item) for item in outline.backlog(draft) if item.id]
    entries = {number: Entry(None, item.text) for number, item in items}
    entries |= {finding.id: Entry(finding.key, finding.title) for finding in outline.findings(draft)}
    ticked = {number for number, _ in items} - {number for number, item in items if not item.is_done}
    return DraftNumbers(mentions_in(draft), entries, ticked)


def _kept_numbers(data: bytes) -> KeptNumbers:
    try:
        document = json.loads(data)
        given = msgspec.convert(document, _Findings).findings or ()
    except _UNREADABLE:
        return KeptNumbers()
    numbers = KeptNumbers(given=[it for it in given if outline.ids_in(it.id) == {it.id}])
    # A file that a person wrote may have only part of a period.
    with suppress(*_UNREADABLE):
        return KeptNumbers(msgspec.convert(document, Scope), numbers.given)
    return numbers
