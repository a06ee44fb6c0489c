"""Adds up turns by model and calls by tool."""

from collections import defaultdict
from collections.abc import Iterable
from zlib import crc32

from harness_retro.transcripts.notes import Call, CallSum, Notes, Tally, Turn, TurnSum


def tally_of(notes: Notes) -> Tally | None:
    turns = {turn.id: turn for turn in notes.turns}
    if len(turns) < len(notes.turns):
        # A turn that was still being written when the file was last read has been noted twice.
        turns.clear()
        for turn in notes.turns:
            turns.setdefault(turn.id, turn).take_largest(turn.input, turn.output, turn.cache_read, turn.cache_write)
    calls = {call.id: call for call in notes.calls}
    if len(calls) < len(notes.calls):
        # Of two calls with one id, the first counts.
        calls.update({call.id: call for call in reversed(notes.calls)})
    if not (moments := [turn.at for turn in turns.values()] + [call.at for call in calls.values()]):
        return None
    marks = list(map(crc32, map(str.encode, [*turns, *calls])))
    start_turn = turns.get(notes.state.start_turn)
    return Tally(min(moments), max(moments), marks, sum_turns(turns.values()), sum_calls(calls.values()), start_turn)


def sum_turns(turns: Iterable[Turn]) -> list[TurnSum]:
    by_model: defaultdict[str, list[Turn]] = defaultdict(list)
    for turn in turns:
        by_model[turn.model].append(turn)
    return [
        TurnSum(
            model,
            count=len(own),
            rough=sum([it.is_rough for it in own]),
            input=sum([it.input for it in own]),
            output=sum([it.output for it in own]),
            cache_read=sum([it.cache_read for it in own]),
            cache_write=sum([it.cache_write for it in own]),
        )
        for model, own in by_model.items()
    ]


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
