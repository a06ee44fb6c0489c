"""Which numbers are in use in the whole harness, as one retro sees it: the next free one, shared ones, collisions."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.core.period import is_day
from harness_retro.core.project import Project
from harness_retro.measures.metrics_file import Scope
from harness_retro.retros.everywhere import Entry, Place, SeenRetro, read_places
from harness_retro.retros.mentions import Mentions, highest_number
from harness_retro.retros.outline import number_of


class Claim(Struct, frozen=True):
    """A retro's use of a number for something of its own, as opposed to carrying or discussing an earlier one."""

    id: str
    entry: Entry
    retro: SeenRetro
    place: str | None


class Collision(Struct, frozen=True):
    other: Claim
    # What this retro's number should become.
    free_id: str

    def __str__(self) -> str:
        where = f" in {self.other.place}" if self.other.place else ""
        return f"the retro {self.other.retro.name}{where} has another {self.other.id}; make this one {self.free_id}"


class Ledger(Struct, frozen=True):
    # This checkout first.
    places: list[Place]
    # The retro's name and its project. With no project, every other retro counts as being about the same.
    name: str
    project: Project | None
    project_id: str | None

    def next_free(self, own_ids: Iterable[str] = ()) -> int:
        """`own_ids` may not be written yet. A number elsewhere may be a slip, so it counts only near the rest."""
        here, *elsewhere = self.places
        # The retro's own metrics file may still have a number that the owner has changed since.
        others = [retro for retro in here.retros if retro.name != self.name and is_day(retro.name[:10])]
        given = [it.id for retro in others for it in retro.kept.given]
        sure = {*map(number_of, [*own_ids, *given])}.union(*(it.draft.mentions.sure for it in here.retros))
        doubtful = set[int]().union(*(it.draft.mentions.doubtful for it in here.retros))
        for retro in (retro for place in elsewhere for retro in place.retros):
            doubtful.update(retro.draft.mentions.sure, retro.draft.mentions.doubtful)
            doubtful.update(number_of(it.id) for it in retro.kept.given)
        return highest_number(Mentions(sure, doubtful)) + 1

    def numbers_to_keep(self, keys: Collection[str]) -> dict[str, str]:
        """By key: the number that this retro gave on a branch or in another worktree, else one that it shares."""
        found = {claim.entry.key: claim.id for claim in self._shareable(keys)} if keys else {}
        for retro in reversed([it for place in self.places[1:] for it in place.retros if self._is_this_retro(it)]):
            found |= {it.key: it.id for it in retro.kept.given if not it.open_since}
            found |= {entry.key: number for number, entry in retro.draft.entries.items()}
        written = self._written_here()
        return {key: found[key] for key in keys if key in found and found[key] not in written}

    def collisions(self, own_ids: Iterable[str] = ()) -> list[Collision]:
        """The numbers of this checkout's draft that another retro uses for something else."""
        here = self.places[0]
        own = {claim.id: claim for claim in _claims(here, self._written_here()) if claim.retro.name == self.name}
        others: dict[str, Claim] = {}
        for place in self.places:
            for claim in _claims(place, own.keys()):
                is_own = claim.retro.name == self.name if place is here else self._is_this_retro(claim.retro)
                if not is_own and not self._means(claim, own[claim.id].entry):
                    others.setdefault(claim.id, claim)
        numbered = enumerate(sorted(others, key=number_of), self.next_free(own_ids) if others else 0)
        return [Collision(others[taken], f"RT-{free}") for free, taken in numbered]

    def _written_here(self) -> set[str]:
        return {number for retro in self.places[0].retros if retro.name == self.name for number in retro.draft.entries}

    def _shareable(self, keys: Collection[str]) -> list[Claim]:
        """The project's findings in retros that the checkout lacks, unless their number is ticked off or disputed."""
        at_hand = {retro.name for retro in self.places[0].retros}
        offered = {
            number: Claim(number, entry, retro, place.name)
            for place in reversed(self.places[1:])
            for retro in place.retros
            if retro.name not in at_hand and retro.kept.scope and self._is_ours(retro.kept.scope)
            for number, entry in retro.draft.entries.items()
            if entry.key in keys
        }
        unfit = set[str]()
        for place in self.places if offered else ():
            unfit.update(it.id for it in _claims(place, offered.keys()) if not self._means(it, offered[it.id].entry))
            unfit.update(*(retro.draft.ticked for retro in place.retros))
        return [claim for number, claim in offered.items() if number not in unfit]

    def _means(self, claim: Claim, entry: Entry) -> bool:
        """Whether the claim is for this entry of ours."""
        is_alike = claim.entry.key == entry.key if claim.entry.key and entry.key else claim.entry.title == entry.title
        return is_alike and self._is_ours(claim.retro.kept.scope)

    def _is_this_retro(self, retro: SeenRetro) -> bool:
        return retro.name == self.name and self._is_ours(retro.kept.scope)

    def _is_ours(self, scope: Scope | None) -> bool:
        return scope is None or self.project is None or scope.is_about(self.project, self.project_id)


def ledger_of_draft(draft: Path, harness: Path) -> Ledger:
    """For a retro that has been run, whose metrics file says what it is about."""
    places = read_places(draft.parent, harness)
    scope = next((retro.kept.scope for retro in places[0].retros if retro.name == draft.stem), None) or Scope()
    return Ledger(places, draft.stem, Project(scope.project) if scope.project else None, scope.project_id)


def _claims(place: Place, ids: Collection[str]) -> Iterator[Claim]:
    """A number with no key is taken to refer to the earlier retro of its place that has it, if there is one."""
    earlier = set[str]()
    for retro in place.retros:
        if is_day(retro.name[:10]):
            for number in retro.draft.entries.keys() & ids:
                if (entry := retro.draft.entries[number]).key or number not in earlier:
                    yield Claim(number, entry, retro, place.name)
                earlier.add(number)
