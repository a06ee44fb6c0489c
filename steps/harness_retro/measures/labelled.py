"""The period's candidates and blocks together with their labels, and with what today's hooks make of the blocks."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

from msgspec import Struct

from harness_retro.hooks.export import action_of
from harness_retro.hooks.labels import BlockLabel
from harness_retro.hooks.replay.results import Result
from harness_retro.measures.correction_labels import LabelledCorrections
from harness_retro.measures.metric import Series, share
from harness_retro.transcripts.events import NONE, Action, HookRefusal

# What has become of a false block.
Today = Literal["fixed", "still_false", "unacknowledged"]


class Block(Struct, frozen=True):
    session: str
    at: str
    call_id: str
    # `none` if the client did not name it.
    hook: str
    call: Action
    label: BlockLabel
    # None if the block was right, or was not replayed.
    today: Today | None

    @property
    def is_false(self) -> bool:
        return self.label.expected == "allow"

    @property
    def is_skipped(self) -> bool:
        return self.label.expected is None


class BlockFigures(TypedDict):
    blocks: int
    false: int
    share: float | None
    # These three are None where the harness has no hook settings.
    fixed: int | None
    still_false: int | None
    unacknowledged: int | None


class Labelled(Struct, frozen=True):
    corrections: LabelledCorrections
    blocks: list[Block]
    # Of the whole corpus, not only the period. None where the harness has no hook settings.
    replay: list[Result] | None
    corpus_cases: int

    @property
    def false_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.is_false]

    @property
    def blocks_by_hook(self) -> dict[str, list[Block]]:
        groups: dict[str, list[Block]] = {}
        for block in self.blocks:
            groups.setdefault(block.hook, []).append(block)
        return groups

    @property
    def figures(self) -> BlockFigures:
        return self._figures_of(self.blocks)

    @property
    def figures_by_hook(self) -> dict[str, BlockFigures]:
        hooks = [(hook, self._figures_of(blocks)) for hook, blocks in self.blocks_by_hook.items()]
        return dict(sorted(hooks, key=lambda it: (-it[1]["false"], -it[1]["blocks"], it[0])))

    def _figures_of(self, blocks: list[Block]) -> BlockFigures:
        false = [block.today for block in blocks if block.is_false]
        is_replayed = self.replay is not None and (any(false) or not false)

        def count(state: Today) -> int | None:
            return false.count(state) if is_replayed else None

        return BlockFigures(
            blocks=len(blocks),
            false=len(false),
            share=share(len(false), len(blocks)),
            fixed=count("fixed"),
            still_false=count("still_false"),
            unacknowledged=count("unacknowledged"),
        )


class Reviewed(Struct, frozen=True):
    """What the metrics that only a whole retro can give are measured from."""

    labelled: Labelled
    # By kind; empty if no repository could be checked.
    leftovers: Mapping[str, int]
    # By a finding's key.
    repeats: Mapping[str, Series]


def label_blocks(
    refusals: Iterable[HookRefusal], labels: Mapping[str, BlockLabel], replay: list[Result] | None
) -> list[Block]:
    """`labels` are by the id of the call. The run has stopped until every block had one."""
    results, blocks = {result.id: result for result in replay or ()}, []
    for it in refusals:
        label = labels[it.call_id]
        today = _today(results[label.id]) if label.expected == "allow" and label.id in results else None
        blocks.append(Block(it.session, it.at, it.call_id, it.hook or NONE, action_of(it.tool, it.input), label, today))
    return blocks


def _today(result: Result) -> Today | None:
    if result.is_left_out:
        return None
    return "fixed" if result.is_as_expected else "still_false" if result.known else "unacknowledged"
