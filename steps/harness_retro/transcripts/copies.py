"""Tells a copy of a turn or a call from another that merely has the same id.

A fork copies records into a new file, and a gateway may give every response one id or number its calls afresh in
each turn. So two of one id are the same only if they come from the same record, or from the same request to the API.
"""

import re
from typing import Generic, Protocol, TypeVar

from harness_retro.transcripts.log import HookRun
from harness_retro.transcripts.notes import ANY_REQUEST, Compaction, Id, Message

_NUMBERED = re.compile(r"\D*\d{1,4}")


def is_numbered(call_id: str) -> bool:
    """Such as `call_0`: many calls may have this id."""
    return _NUMBERED.fullmatch(call_id) is not None


class Stamped(Protocol):
    @property
    def id(self) -> Id: ...

    @property
    def record(self) -> int: ...

    @property
    def request(self) -> int:
        """Zero if it has none that can be trusted."""


_Item = TypeVar("_Item", bound=Stamped)


class Originals(Generic[_Item]):
    def __init__(self) -> None:
        # Nearly every id is met once, so the first of each is all that most items cost.
        self._first: dict[Id, _Item] = {}
        self._by_record: dict[tuple[Id, int], _Item] = {}
        self._by_request: dict[tuple[Id, int], _Item] = {}
        # The ids whose first item could have been anyone's copy, until its counterpart was met.
        self._claimed: set[Id] = set()

    def of(self, item: _Item) -> _Item:
        """The first one met that is the same as this: the item itself, if it is new."""
        first = self._first.setdefault(item.id, item)
        if first is item:
            return first
        found = first if first.record == item.record else self._by_record.get((item.id, item.record))
        if found is None:
            found = self._by_record[item.id, item.record] = self._of_the_same_request(item, first)
        elif item.request:
            self._by_request.setdefault((item.id, item.request), found)
        return found

    def _of_the_same_request(self, item: _Item, first: _Item) -> _Item:
        if item.request == ANY_REQUEST or (item.request and item.request == first.request):
            return first
        if first.request == ANY_REQUEST and item.id not in self._claimed:
            self._claimed.add(item.id)
            original = first
        else:
            original = item
        return self._by_request.setdefault((item.id, item.request), original) if item.request else original

    def is_new(self, item: _Item) -> bool:
        return self.of(item) is item


def is_new_record(entry: Message | Compaction | HookRun, seen: set[str]) -> bool:
    """Adds it to `seen` under both its ids, since a fork of a fork names only the copy that it was made from."""
    ids = (entry.id, entry.original or entry.id)
    is_new = seen.isdisjoint(ids)
    seen.update(ids)
    return is_new
