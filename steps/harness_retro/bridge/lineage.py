"""Tells apart the items that share a number, as those of two retros that were drafted apart may.

An item is known by the key of its finding, else by a title that it has had, else by the retro in which the hub has
seen it, else by the draft that it was carried over from. Whatever is known by none of these is a new item.
"""

from dataclasses import dataclass, field
from itertools import chain

from msgspec import Struct

from harness_retro.bridge.checkout import Checkout
from harness_retro.bridge.entries import Entry, read_entries
from harness_retro.bridge.sightings import Sighting
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros import outline
from harness_retro.retros.document import Document
from harness_retro.retros.merge import delivered_numbers

# Each item of a number gets an id. These two are the hub's: the item that has the issue, and any that was left out.
PUSHED, _LEFT_OUT = 0, 1


class Share(Struct, frozen=True):
    """As much of a draft's entry as belongs to one item. After a merge, one entry can hold two."""

    item: int
    entry: Entry


@dataclass
class Lineage:
    """Of one number. Add its entries oldest first."""

    known: list[Sighting]
    checkout: Checkout
    redact: Redactor
    shares: list[Share] = field(default_factory=list)

    def __post_init__(self) -> None:
        pushed_last = sorted(self.known, key=lambda it: it.is_pushed)
        self._by_title = {it.title: _item_of(it) for it in pushed_last if it.title}
        self._by_key = {it.key: _item_of(it) for it in pushed_last if it.key}

    def add(self, entry: Entry, was_renumbered: bool) -> None:
        by_title = [self._by_title.get(box.title) for box in entry.boxes]
        titled = [item for item in by_title if item is not None]
        if entry.key:
            main = self._by_finding(entry.key, titled)
            # Two findings may have an item in the same words.
            if main not in by_title and None not in by_title:
                by_title = [main] * len(by_title)
        elif titled and None not in by_title:
            main = titled[0]
            self._claim_origin(entry, main)
        elif was_renumbered:
            main = self._new_item()
        else:
            main = self._by_descent(entry, titled)
        items = [main if item is None else item for item in by_title]
        for item in dict.fromkeys([*items, main]):
            boxes = [box for box, its in zip(entry.boxes, items, strict=True) if its == item]
            heading = entry.heading if item == main else None
            self.shares.append(Share(item, Entry(entry.number, entry.path, entry.document, boxes, heading)))
            self._by_title |= {box.title: item for box in boxes if box.title}

    def _by_finding(self, key: str, titled: list[int]) -> int:
        """An item that had no key so far may have been pushed from a draft that lacked its heading."""
        keyless = (item for item in titled if item not in self._by_key.values())
        return self._by_key.setdefault(key, next(keyless, self._new_item()))

    def _claim_origin(self, entry: Entry, item: int) -> None:
        """Release 0.1.0 kept only the titles that it pushed, so the item may have begun under one that is unknown."""
        if item != PUSHED or any(it.place for it in self.known):
            return
        if len(origins := self._carried_into(entry)) == 1 and origins.isdisjoint([PUSHED, *self._by_key.values()]):
            self.shares = [Share(PUSHED, it.entry) if it.item in origins else it for it in self.shares]
            self._by_title |= {title: PUSHED for title, its in self._by_title.items() if its in origins}

    def _by_descent(self, entry: Entry, titled: list[int]) -> int:
        """The item of the checkboxes with a new title. `titled` are the items of the draft's other checkboxes."""
        candidates = self._seen_in_its_retro(entry) or self._carried_into(entry)
        if not set(titled) <= candidates:
            candidates = set(titled)
        # The new title replaces one that is missing. In doubt the highest id wins, which spares the issue.
        return max(candidates - set(titled) or candidates, default=self._new_item())

    def _seen_in_its_retro(self, entry: Entry) -> set[int]:
        seen = [it for it in self.known if it.retro == entry.retro and not it.key]
        if here := [it for it in seen if it.place == self.checkout.place_of(entry.path)]:
            return set(map(_item_of, here))
        return {_LEFT_OUT} if self._is_a_namesake(entry, seen) else set(map(_item_of, seen))

    def _is_a_namesake(self, entry: Entry, seen: list[Sighting]) -> bool:
        """Two retros of one day have one name. The pushed one stands elsewhere then, and is not in this one's past."""

        def has_the_item(draft: Document | None) -> bool:
            found = draft and read_entries(entry.path, draft, self.redact).get(entry.number)
            return bool(found and any(self._by_title.get(box.title) == PUSHED for box in found.boxes))

        pushed = [it for it in seen if it.is_pushed]
        if not pushed or _is_reworded(entry, [it.title for it in pushed]):
            return False
        # Its branch may have been renamed since, and its folder may be another clone.
        last_seen = map(self.checkout.standing_at, {it.place for it in pushed if it.place})
        stands_elsewhere = any(map(has_the_item, chain(last_seen, self.checkout.namesakes_of(entry.path))))
        return stands_elsewhere and not any(map(has_the_item, self.checkout.versions_of(entry.path)))

    def _carried_into(self, entry: Entry) -> set[int]:
        """The items of the last draft that has the number, unless something shows that this entry began here."""
        earlier = [share for share in self.shares if share.entry.path == self.shares[-1].entry.path]
        return set() if not earlier or self._began_here(entry, earlier) else {share.item for share in earlier}

    def _began_here(self, entry: Entry, earlier: list[Share]) -> bool:
        is_by_a_run = entry.number in delivered_numbers(entry.document)
        # Only a raised finding has a block.
        if entry.heading and entry.heading.watch and (not is_by_a_run or entry.document.block(entry.number)):
            return True
        if not entry.boxes:
            return False
        if entry.document.stamp() and not is_by_a_run:
            return True
        # A retro may carry from an uncommitted draft, and each then goes into a pull request of its own.
        if is_by_a_run and _is_reworded(entry, [box.title for share in earlier for box in share.entry.boxes]):
            return False
        return self.checkout.were_written_apart(earlier[0].entry.path, entry.path)

    def _new_item(self) -> int:
        return max([_LEFT_OUT, *(share.item for share in self.shares)]) + 1


def _is_reworded(entry: Entry, titles: list[str]) -> bool:
    return any(outline.is_rewording(box.title, title) for box in entry.boxes for title in titles if box.title)


def _item_of(sighting: Sighting) -> int:
    return PUSHED if sighting.is_pushed else _LEFT_OUT
