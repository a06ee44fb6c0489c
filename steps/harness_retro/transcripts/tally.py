"""Adds up turns by model, calls by tool and hook runs by hook."""

from bisect import bisect_left
from collections.abc import Iterable
from zlib import crc32

from harness_retro.transcripts.copies import Originals
from harness_retro.transcripts.highlighting import pick_highlights
from harness_retro.transcripts.hook_runs import joined, sum_hooks
from harness_retro.transcripts.log import Log
from harness_retro.transcripts.notes import Call, CallSum, Notes, Tally, Turn, TurnSum

# The sizes of a context above which some model's tokens cost more.
_PRICE_STEPS = (0, 100_000, 128_000, 200_000, 256_000, 272_000)


def tally_of(notes: Notes, log: Log) -> Tally | None:
    turns = new_turns(notes.turns, Originals[Turn]())
    calls, runs = list(filter(Originals[Call]().is_new, notes.calls)), joined(log.hooks)
    if not (moments := [it.at for it in turns] + [it.at for it in calls] + [it.at for it in runs]):
        return None
    # A copy of a part of a file has one of its turns, unless it is only the file's first or last lines.
    ends = runs[:1] + runs[1:][-1:]
    ids = (
        [it.id for it in turns] + [it.id for it in calls] + [it for run in ends for it in (run.id, run.original) if it]
    )
    start_turn = next((turn for turn in turns if turn.id == notes.state.start_turn), None)
    checksums = list(map(crc32, map(str.encode, ids)))
    sums = (sum_turns(turns), sum_calls(calls), start_turn, sum_hooks(runs))
    return Tally(min(moments), max(moments), checksums, *sums, pick_highlights(notes, log, runs))


def new_turns(turns: Iterable[Turn], seen: Originals[Turn]) -> list[Turn]:
    """Those that are no copies. A copy that shows more tokens passes them to its original."""
    new = []
    for turn in turns:
        if (first := seen.of(turn)) is turn:
            new.append(turn)
        else:
            first.take_largest(turn)
    return new


def sum_turns(turns: Iterable[Turn]) -> list[TurnSum]:
    sums: dict[tuple[str, bool, int], TurnSum] = {}
    for turn in turns:
        total = _add_tokens(turn, sums)
        total.count += 1
        total.rough += turn.is_rough
        for advisor in turn.advisors:
            _add_tokens(advisor, sums)
    return list(sums.values())


def _add_tokens(turn: Turn, sums: dict[tuple[str, bool, int], TurnSum]) -> TurnSum:
    above = _PRICE_STEPS[bisect_left(_PRICE_STEPS, turn.context, 1) - 1]
    if (total := sums.get(key := (turn.model, turn.is_fast, above))) is None:
        total = sums[key] = TurnSum(turn.model, 0, 0, 0, 0, 0, 0, 0, turn.is_fast, above)
    total.input += turn.input
    total.output += turn.output
    total.cache_read += turn.cache_read
    total.cache_write += turn.cache_write
    total.hour_cache_write += turn.hour_cache_write
    return total


def sum_calls(calls: Iterable[Call]) -> list[CallSum]:
    by_tool: dict[str, CallSum] = {}
    for call in calls:
        if (total := by_tool.get(call.tool)) is None:
            total = by_tool[call.tool] = CallSum(call.tool, 0, call.at)
        total.count += 1
        if call.paths:
            total.paths.append(call.paths)
        if call.model:
            total.models.append(call.model)
        if call.codegraph:
            total.codegraph += call.codegraph
    return list(by_tool.values())
