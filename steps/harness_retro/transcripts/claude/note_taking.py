"""One file's records -> its notes, not yet redacted. Every line of every transcript passes here, so speed counts."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO

from msgspec.structs import astuple

from harness_retro.core.period import is_believable
from harness_retro.transcripts.claude.calls import note_call, skill_use, subject_of
from harness_retro.transcripts.claude.lines import NoRecord, output_text, read_lines
from harness_retro.transcripts.claude.messages import note_message
from harness_retro.transcripts.claude.records import Block, Content, Exchange, Record, text_of
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.notes import (
    Compaction,
    FailedCommand,
    Failure,
    FirstAction,
    FirstReply,
    FullCall,
    LastAction,
    LastReply,
    Notes,
    PathOrigin,
    ReadingState,
    Span,
    TakenNotes,
    Turn,
)

# These clients logged a placeholder for most turns' output tokens.
_ROUGH_CLIENTS = frozenset(f"2.1.{patch}" for patch in range(1, 51))
_EXIT_CODE = re.compile(r"Exit code (\d{1,9})(?:\n|$)")
# Calls that wait for a result. Far more than one turn makes; it bounds the notes of a file that has no results.
_UNANSWERED_LIMIT = 200
_QUARTER, _EPOCH = timedelta(minutes=15), datetime(1970, 1, 1, tzinfo=UTC)


def take_notes(head: Head, stream: BinaryIO, earlier: Notes | None) -> TakenNotes:
    start = stream.tell()
    return _NoteTaker(head, start, earlier).read(read_lines(stream, head.file.size - start))


class _NoteTaker:
    def __init__(self, head: Head, offset: int, earlier: Notes | None) -> None:
        """`earlier` are the notes of the bytes before `offset`."""
        assert head.starts
        self._offset = offset
        self._origins: list[PathOrigin] = []
        self._head, self._session = head, head.session
        self._state = earlier.state if earlier else ReadingState(datetime.fromisoformat(head.starts), head.cwd or "")
        self._notes = Notes(self._state)
        self._turns: dict[str, Turn] = {}
        self._spans: dict[datetime, Span] = {}
        # The agent's last words and last call enter the story only when a message or an error follows them.
        self._reply = [entry.text for entry in earlier.story if isinstance(entry, LastReply)][-1:] if earlier else []
        self._is_reply_new = False
        self._new_action: FullCall | None = None

    def read(self, lines: Iterable[tuple[int, Record | NoRecord]]) -> TakenNotes:
        state, is_subagent_file = self._state, self._head.is_subagent
        span, span_end = self._span_of(state.at)
        span_offset = self._offset
        for size, record in lines:
            if type(record) is Record:
                if (at := record.timestamp) is not None:
                    if span.first <= at < span_end:
                        state.at, span.last = at, at if at > span.last else span.last
                    elif is_believable(at):
                        span.size, span_offset = span.size + self._offset - span_offset, self._offset
                        state.at, (span, span_end) = at, self._span_of(at)
                if record.cwd:
                    state.cwd = record.cwd
                if record.permission_mode:
                    state.permission_mode = record.permission_mode
                if handle := _HANDLERS.get(record.type):
                    handle(self, record, state.at, is_subagent_file or record.is_sidechain is True)
            elif record is NoRecord.BROKEN:
                span.bad_lines += 1
            self._offset += size
        span.size += self._offset - span_offset
        self._note_what_came_last()
        self._notes.turns = list(self._turns.values())
        self._notes.spans = [span for span in self._spans.values() if span.size]
        return TakenNotes(self._notes, self._offset, self._origins)

    def _span_of(self, at: datetime) -> tuple[Span, datetime]:
        """The span that now holds the moment, and the end of its quarter of an hour."""
        end = at + (_QUARTER - (at - _EPOCH) % _QUARTER)
        span = self._spans.setdefault(end, Span(at, at))
        span.first, span.last = min(span.first, at), max(span.last, at)
        return span, end

    def _id_of(self, record: Exchange) -> str:
        """A record without a uuid is named by its offset, which does not change as the file grows."""
        return record.uuid or f"{self._head.file.name.encode(errors='replace').decode()}@{self._offset}"

    def _progress(self, record: Record, outer_at: datetime, _in_subagent: bool) -> None:
        if (data := record.data) is None:
            return
        if data.hook_event == "PreToolUse" and (call := self._state.unanswered.get(record.tool_use_id)):
            call.met_hooks = True
        if data.type == "agent_progress" and isinstance(inner := data.message, Exchange) and inner.type != "progress":
            inner.version = inner.version or record.version
            inner.git_branch = inner.git_branch or record.git_branch
            inner.agent_id = inner.agent_id or data.agent_id
            at = inner.timestamp if inner.timestamp and is_believable(inner.timestamp) else outer_at
            if handle := _HANDLERS.get(inner.type):
                handle(self, inner, at, True)

    def _attachment(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        queued = record.attachment
        if queued and queued.type == "queued_command" and queued.is_typed and not (in_subagent or record.is_generated):
            self._message(record, at, queued.prompt)

    def _system(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        if record.subtype == "compact_boundary":
            self._state.is_past_start |= not in_subagent
            self._notes.story.append(Compaction(self._id_of(record), at))

    def _assistant(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        if (body := record.message) is None or body.model == "<synthetic>":
            return
        turn_id = body.id or record.request_id or self._id_of(record)
        if (turn := self._turns.get(turn_id)) is None:
            self._turns[turn_id] = Turn(turn_id, at, body.model, record.version in _ROUGH_CLIENTS, *astuple(body.usage))
        else:
            turn.take_largest(*astuple(body.usage))
        if not in_subagent and turn_id != self._state.turn:
            self._next_turn(record, turn_id)
        blocks = [Block("text", body.content)] if isinstance(body.content, str) else body.content
        for index, block in enumerate(blocks):
            if block.type == "tool_use":
                self._call(record, block, block.id or f"{self._id_of(record)}/{index}", at, in_subagent)
            elif block.type == "text" and not in_subagent:
                self._agent_text(block.text.strip(), turn_id)

    def _next_turn(self, record: Exchange, turn_id: str) -> None:
        state = self._state
        state.turn = turn_id
        state.turn_number += 1
        session = (record.forked_from and record.forked_from.session_id) or record.session_id
        if not state.is_past_start:
            state.is_past_start, state.start_turn, state.start_session = True, turn_id, session
        elif session == self._session and state.start_session not in ("", session):
            # The first turn was copied from another session, so it does not show this one's start context.
            state.start_turn = ""

    def _agent_text(self, text: str, turn_id: str) -> None:
        if not text:
            return
        if not self._state.has_replied:
            self._state.has_replied = True
            self._notes.story.append(FirstReply(text))
        if turn_id != self._state.reply_turn:
            self._reply, self._state.reply_turn = [text], turn_id
        elif not (self._reply and self._reply[-1].endswith(text)):
            self._reply.append(text)
        self._is_reply_new = True

    def _call(self, record: Exchange, block: Block, call_id: str, at: datetime, in_subagent: bool) -> None:
        state, agent_id = self._state, record.agent_id if in_subagent else ""
        call = state.unanswered[call_id] = FullCall(
            call_id,
            at,
            state.cwd,
            block.name,
            block.input or {},
            record.git_branch or "",
            state.permission_mode,
            agent_id,
        )
        if len(state.unanswered) > _UNANSWERED_LIMIT:
            del state.unanswered[next(iter(state.unanswered))]
        if not in_subagent:
            self._new_action = call
            if not state.has_acted:
                state.has_acted = True
                self._notes.story.append(FirstAction(call.tool, subject_of(call)))
        self._notes.calls.append(note_call(call, self._head.cwd or "", self._origins))
        if call.tool == "Skill":
            self._notes.story.append(skill_use(call, in_subagent))

    def _user(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        content, has_result = record.message.content if record.message else "", False
        for block in () if isinstance(content, str) else content:
            if block.type == "tool_result":
                has_result = True
                call = self._state.unanswered.pop(block.tool_use_id, None)
                if block.is_error:
                    call = call or FullCall(block.tool_use_id or self._id_of(record), at, self._state.cwd)
                    self._failure(record, output_text(block.content), call, at, in_subagent)
        if record.is_compact_summary:
            self._state.is_past_start |= not in_subagent
        elif not (has_result or in_subagent or record.is_generated):
            self._message(record, at, content)

    def _failure(self, record: Exchange, text: str, call: FullCall, at: datetime, in_subagent: bool) -> None:
        kind, command = record.tool_denial_kind, call.input.get("command")
        if not kind and isinstance(command, str) and (ended := _EXIT_CODE.match(text)):
            self._notes.story.append(FailedCommand(call.id, at, command, int(ended[1]), text))
            return
        if not in_subagent:
            self._note_what_came_last()
        number = self._state.turn_number
        failure = Failure(self._id_of(record), at, number, in_subagent, text, call, kind, record.user_feedback)
        self._notes.story.append(failure)

    def _message(self, record: Exchange, at: datetime, content: Content) -> None:
        has_image = not isinstance(content, str) and any(block.type == "image" for block in content)
        if message := note_message(self._id_of(record), at, self._state.turn_number, text_of(content), has_image):
            self._note_what_came_last()
            message.is_queued = record.type == "attachment"
            self._notes.story.append(message)
            self._state.has_replied = self._state.has_acted = False

    def _note_what_came_last(self) -> None:
        if self._is_reply_new:
            self._notes.story.append(LastReply("\n".join(self._reply)))
        if self._new_action:
            self._notes.story.append(LastAction(self._new_action.tool, subject_of(self._new_action)))
        self._is_reply_new, self._new_action = False, None


# By a record's type.
_HANDLERS: dict[str, Callable[[_NoteTaker, Any, datetime, bool], None]] = {
    "assistant": _NoteTaker._assistant,
    "user": _NoteTaker._user,
    "attachment": _NoteTaker._attachment,
    "system": _NoteTaker._system,
    "progress": _NoteTaker._progress,
}
