"""Gathers the records of one response into a turn."""

from datetime import datetime
from zlib import crc32

from harness_retro.transcripts.claude.records import Body, Exchange, Iteration
from harness_retro.transcripts.notes import ANY_REQUEST, Id, ReadingState, Turn

# These clients logged a placeholder for most turns' output tokens.
_ROUGH_CLIENTS = frozenset(f"2.1.{patch}" for patch in range(1, 51))


class Turns:
    """The records of a response share its id. So do all responses behind some gateways, hence `_is_another`."""

    def __init__(self, state: ReadingState, earlier: list[Turn]) -> None:
        """The earlier turns are changed in place where later records add to them."""
        self.new: list[Turn] = []
        self._state = state
        self._latest = {(turn.id, turn.agent): turn for turn in earlier}
        self._by_first_record = {(turn.id, turn.record): turn for turn in earlier}

    def add(self, seen: Turn, body: Body, in_subagent: bool) -> Turn:
        """`seen` is what one record says of its turn. It is itself returned if the turn is new."""
        seen.after_messages = self._state.messages
        if (turn := self._latest.get((seen.id, seen.agent))) is None:
            turn = seen
        elif repeated := self._by_first_record.get((seen.id, seen.record)):
            # The client sometimes writes a part of the conversation once more.
            turn, repeated.after_messages = repeated, seen.after_messages
        elif self._is_another(turn, seen, body, in_subagent):
            if turn.request == seen.request:
                turn.request = seen.request = 0
            turn = seen
        self._latest[seen.id, seen.agent] = turn
        if turn is seen:
            self.new.append(seen)
            self._by_first_record[seen.id, seen.record] = seen
        else:
            turn.take_largest(seen)
        return turn

    def _is_another(self, turn: Turn, seen: Turn, body: Body, in_subagent: bool) -> bool:
        if turn.request > 0 and seen.request > 0 and turn.request != seen.request:
            return True
        state = self._state
        is_answer = turn.after_messages != state.messages and state.last_message and seen.at >= state.last_message
        if is_answer and not in_subagent:
            return True
        # A call's result may come while its response is still being written, but then the context stays the same.
        if not state.has_result:
            return False
        if turn.context and seen.context and turn.context != seen.context and not seen.first_context:
            return True
        speaks = isinstance(body.content, str) or any(block.type != "tool_use" for block in body.content)
        return speaks and seen.request <= 0 and not in_subagent and turn.output != seen.output


def turn_in(record: Exchange, body: Body, record_id: Id, at: datetime, agent: str, is_relayed: bool) -> Turn:
    """A relayed record is a subagent's that a progress record carries, and may not be the first of its turn."""
    usage, original = body.usage, record.forked_from and record.original
    if is_relayed or not record.uuid:
        request = ANY_REQUEST
    elif record.request_id:
        request = crc32(record.request_id.encode())
    else:
        # A fork of a fork names only the copy that it was made from, but keeps its moment. No real request is negative.
        request = ANY_REQUEST - 1 - crc32(at.isoformat().encode()) if original else 0
    turn = Turn(
        body.id or Id(record.request_id or record_id),
        at,
        body.model,
        record.version in _ROUGH_CLIENTS,
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_input_tokens,
        usage.cache_creation_input_tokens,
        crc32((original or record_id).encode()),
        request,
        0,
        usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0,
        usage.speed == "fast",
        agent,
        record.attribution_skill or "",
        record.attribution_plugin or "",
        record.attribution_mcp_server or "",
    )
    if usage.iterations and len(usage.iterations) > 1:
        turn.first_context = _part(turn, usage.iterations[0]).context
        turn.advisors = tuple(_part(turn, it) for it in usage.iterations if it.type == "advisor_message")
    return turn


def _part(turn: Turn, it: Iteration) -> Turn:
    tokens = (it.input_tokens, it.output_tokens, it.cache_read_input_tokens, it.cache_creation_input_tokens)
    hour = it.cache_creation.ephemeral_1h_input_tokens if it.cache_creation else 0
    return Turn(turn.id, turn.at, it.model or turn.model, False, *tokens, hour_cache_write=hour)
