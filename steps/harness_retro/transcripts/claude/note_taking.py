"""One file's records -> its notes, not yet redacted. Every line of every transcript passes here, so speed counts."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO

from harness_retro.core.period import is_believable
from harness_retro.transcripts.claude import harness_records
from harness_retro.transcripts.claude.calls import log_call, note_call, skill_use
from harness_retro.transcripts.claude.folders import is_orphaned
from harness_retro.transcripts.claude.lines import NoRecord, read_lines
from harness_retro.transcripts.claude.messages import note_message
from harness_retro.transcripts.claude.records import Block, Content, Exchange, Record, text_of
from harness_retro.transcripts.claude.turns import Turns, turn_in
from harness_retro.transcripts.claude.wording import SHUTDOWN, subject_of
from harness_retro.transcripts.copies import is_numbered
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.log import Ending, HookRun, Log, LoggedCall, PathOrigin, Shrink, TakenNotes
from harness_retro.transcripts.notes import (
    ANY_REQUEST,
    NO_ID,
    Compaction,
    FailedCommand,
    Failure,
    FirstAction,
    FirstReply,
    FullCall,
    Id,
    LastAction,
    LastReply,
    Notes,
    ReadingState,
    Span,
    Turn,
)

# Calls that wait for a result. Far more than one turn makes; it bounds the notes of a file that has no results.
_UNANSWERED_LIMIT = 200
_QUARTER, _EPOCH = timedelta(minutes=15), datetime(1970, 1, 1, tzinfo=UTC)


def take_notes(head: Head, stream: BinaryIO, earlier: Notes | None, shrink: Shrink) -> TakenNotes:
    start = stream.tell()
    return _NoteTaker(head, start, earlier, shrink).read(read_lines(stream, head.file.size - start))


class _NoteTaker:
    def __init__(self, head: Head, offset: int, earlier: Notes | None, shrink: Shrink) -> None:
        """`earlier` are the notes of the bytes before `offset`."""
        assert head.starts
        self._offset, self._shrink = offset, shrink
        self._origins: list[PathOrigin] = []
        self._head, self._session = head, head.session
        self._state = earlier.state if earlier else ReadingState(datetime.fromisoformat(head.starts), head.cwd or "")
        self._notes, self._log = Notes(self._state, is_logged=True), Log()
        self._turns = Turns(self._state, earlier.turns if earlier else [])
        self._call_ids = {call.id for call in earlier.calls} if earlier else set()
        self._earlier_entries = len(earlier.story) if earlier else 0
        self._spans: dict[datetime, Span] = {}
        # The agent's last words and last call enter the story only when a message or an error follows them.
        self._reply = [entry.text for entry in earlier.story if isinstance(entry, LastReply)][-1:] if earlier else []
        self._is_reply_new = False
        self._new_action: FullCall | None = None

    def read(self, lines: Iterable[tuple[int, Record | NoRecord]]) -> TakenNotes:
        state, is_subagent_file = self._state, self._head.is_subagent and not is_orphaned(self._head.file.name)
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
        self._notes.turns = self._turns.new
        self._notes.spans = [span for span in self._spans.values() if span.size]
        return TakenNotes(self._notes, self._log, self._offset, self._origins)

    def _span_of(self, at: datetime) -> tuple[Span, datetime]:
        """The span that now holds the moment, and the end of its quarter of an hour."""
        end = at + (_QUARTER - (at - _EPOCH) % _QUARTER)
        span = self._spans.setdefault(end, Span(at, at))
        span.first, span.last = min(span.first, at), max(span.last, at)
        return span, end

    def _id_of(self, record: Exchange) -> Id:
        """A record without a uuid is named by its offset, which does not change as the file grows."""
        return record.uuid or Id(f"{self._head.file.name.encode(errors='replace').decode()}@{self._offset}")

    @property
    def _place(self) -> int:
        return self._earlier_entries + len(self._notes.story)

    def _log_place(self, record: Exchange, at: datetime) -> tuple[Id, datetime, int]:
        return self._id_of(record), at, self._place

    def _add_hook_runs(self, record: Exchange, runs: Iterable[HookRun]) -> None:
        for run in runs:
            if record.forked_from and record.original:
                run.original = Id(run.id.replace(self._id_of(record), record.original, 1))
            self._log.hooks.append(run)

    def _progress(self, record: Record, outer_at: datetime, _in_subagent: bool) -> None:
        if (data := record.data) is None:
            return
        if data.type == "hook_progress":
            self._add_hook_runs(
                record, harness_records.hook_start(*self._log_place(record, outer_at), record.tool_use_id, data)
            )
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
        if (it := record.attachment) is None:
            return
        if it.type in harness_records.HOOK_ENDINGS:
            self._add_hook_runs(record, harness_records.hook_result(*self._log_place(record, at), it))
        elif it.type in harness_records.LOADS:
            self._log.loads.append(harness_records.load(*self._log_place(record, at), it, record.agent_id))
        elif it.type == "queued_command" and it.is_typed and not (in_subagent or record.is_generated):
            self._message(record, at, it.prompt)

    def _system(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        if record.subtype == "compact_boundary":
            self._state.is_past_start |= not in_subagent
            self._notes.story.append(Compaction(self._id_of(record), at, record.original))
        elif record.subtype == "stop_hook_summary" and isinstance(record, Record):
            self._add_hook_runs(record, harness_records.stop_hooks(*self._log_place(record, at), record))

    def _assistant(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        if (body := record.message) is None or body.model == "<synthetic>":
            return
        agent, is_relayed = record.agent_id if in_subagent else "", type(record) is not Record
        seen = turn_in(record, body, self._id_of(record), at, agent, is_relayed)
        if is_new := self._turns.add(seen, body, in_subagent) is seen:
            self._state.has_result = False
        if not in_subagent and (is_new or seen.id != self._state.turn):
            self._next_turn(record, seen.id)
        blocks = [Block("text", body.content)] if isinstance(body.content, str) else body.content
        for index, block in enumerate(blocks):
            if block.type == "tool_use":
                self._call(record, block, block.id or Id(f"{self._id_of(record)}/{index}"), seen, in_subagent)
            elif block.type == "text" and not in_subagent:
                self._agent_text(block.text.strip())

    def _next_turn(self, record: Exchange, turn_id: Id) -> None:
        state = self._state
        state.turn, state.client = turn_id, record.version or ""
        state.turn_number += 1
        session = (record.forked_from and record.forked_from.session_id) or record.session_id
        if not state.is_past_start:
            state.is_past_start, state.start_turn, state.start_session = True, turn_id, session
        elif session == self._session and state.start_session not in ("", session):
            # The first turn was copied from another session, so it does not show this one's start context.
            state.start_turn = NO_ID

    def _agent_text(self, text: str) -> None:
        if not text:
            return
        if not self._state.has_replied:
            self._state.has_replied = True
            self._notes.story.append(FirstReply(text))
        if (turn := Id(str(self._state.turn_number))) != self._state.reply_turn:
            self._reply, self._state.reply_turn = [text], turn
        elif not (self._reply and self._reply[-1].endswith(text)):
            self._reply.append(text)
        self._is_reply_new = True

    def _call(self, record: Exchange, block: Block, call_id: Id, turn: Turn, in_subagent: bool) -> None:
        """`turn` is as this record shows it."""
        state, is_reused = self._state, call_id in self._call_ids and is_numbered(call_id)
        if call_id in state.unanswered:
            self._stop_waiting_for(call_id)
        call = state.unanswered[call_id] = FullCall(
            call_id,
            turn.at,
            state.cwd,
            block.name,
            block.input or {},
            record.git_branch or "",
            state.permission_mode,
            turn.agent,
            record=turn.record,
            request=0 if is_reused and turn.request >= ANY_REQUEST else turn.request,
            place=self._place,
            in_subagent=in_subagent,
            skill=turn.skill,
        )
        self._call_ids.add(call_id)
        if len(state.unanswered) > _UNANSWERED_LIMIT:
            self._stop_waiting_for(next(iter(state.unanswered)))
        if not in_subagent:
            self._new_action = call
            if not state.has_acted:
                state.has_acted = True
                self._notes.story.append(FirstAction(call.tool, subject_of(call)))
        self._notes.calls.append(note_call(call, self._head.cwd or "", self._origins))
        if call.tool == "Skill":
            self._notes.story.append(skill_use(call, in_subagent))

    def _stop_waiting_for(self, call_id: Id) -> None:
        self._add_to_log(LoggedCall(self._state.unanswered.pop(call_id)))

    def _add_to_log(self, logged: LoggedCall) -> None:
        self._shrink(logged)
        self._log.calls.append(logged)

    def _user(self, record: Exchange, at: datetime, in_subagent: bool) -> None:
        content, has_result = record.message.content if record.message else "", False
        for block in () if isinstance(content, str) else content:
            if block.type == "tool_result":
                has_result = self._state.has_result = True
                self._result(record, block, at, in_subagent)
        if record.is_compact_summary:
            self._state.is_past_start |= not in_subagent
        elif not (has_result or in_subagent or record.is_generated or record.interrupted_by_shutdown):
            self._message(record, at, content)
        elif record.is_meta and not (has_result or in_subagent):
            self._log.loads += harness_records.left_out(*self._log_place(record, at), text_of(content))

    def _result(self, record: Exchange, block: Block, at: datetime, in_subagent: bool) -> None:
        call = self._state.unanswered.pop(block.tool_use_id, None)
        if call is None and block.is_error:
            call_id = block.tool_use_id or self._id_of(record)
            call = FullCall(call_id, at, self._state.cwd, place=self._place, in_subagent=in_subagent)
        if call is None:
            return
        self._add_to_log(logged := log_call(call, block, record, at))
        if logged.exit_code is not None:
            command = call.input["command"]
            failed = FailedCommand(call.id, at, command, logged.exit_code, logged.error, call.record, call.request)
            self._notes.story.append(failed)
        elif logged.ending == Ending.ERROR:
            if not in_subagent:
                self._note_what_came_last()
            number, feedback = self._state.turn_number, record.user_feedback
            kind = SHUTDOWN if record.interrupted_by_shutdown else record.tool_denial_kind
            failure = Failure(self._id_of(record), at, number, in_subagent, logged.error, call, kind, feedback)
            self._notes.story.append(failure)

    def _message(self, record: Exchange, at: datetime, content: Content) -> None:
        state, has_image = self._state, not isinstance(content, str) and any(it.type == "image" for it in content)
        if message := note_message(self._id_of(record), at, state.turn_number, text_of(content), has_image):
            self._note_what_came_last()
            message.is_queued, message.original = record.type == "attachment", record.original
            self._notes.story.append(message)
            state.has_replied = state.has_acted = False
            if not message.is_queued:
                state.messages, state.last_message = state.messages + 1, at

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
