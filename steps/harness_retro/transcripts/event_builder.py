"""A file's story -> the period's events. It interprets each entry, and drops copies and what lies outside."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from harness_retro.core.period import Period, moment_of
from harness_retro.core.settings import Settings
from harness_retro.core.text import shorten
from harness_retro.transcripts import notes
from harness_retro.transcripts.copies import Originals, Stamped, is_new_record
from harness_retro.transcripts.events import (
    Action,
    ClassifierDenial,
    CommandFailure,
    HookRefusal,
    OwnerInput,
    SessionEvents,
)
from harness_retro.transcripts.highlights import Fate
from harness_retro.transcripts.interpreting import ByClassifier, ByHook, ByOwner, ByRule, CalledOff
from harness_retro.transcripts.reader import reader

# Characters kept. A hook that prints a whole test run should not fill the harness's repository.
_MESSAGE_LIMIT = 4000
_COMMAND_LIMIT = 500
_FATES: dict[type, Fate] = {
    ByHook: "hook",
    ByRule: "rule",
    ByClassifier: "classifier",
    ByOwner: "owner",
    CalledOff: "nobody",
}


class ExcerptSettings(Struct, frozen=True):
    reply: int
    action: int


class Conversation(Struct):
    """One session while its story is followed: what came before and after each thing that the owner did."""

    events: SessionEvents
    last_action: notes.LastAction | None = None
    # Who stopped that call, if it never ran.
    last_stopped_by: Fate | None = None
    last_reply: str = ""
    # The number of the turn in which the owner has just denied a call.
    denied_turn: int | None = None
    # The first argument of the role skill's first call. Empty if that call had none.
    role: str | None = None
    # The event of the last message. None if that message gave no event.
    last_input: OwnerInput | None = None
    # By the id of a call that did not run: who stopped it.
    stopped_by: dict[str, Fate] = {}
    # When each skill was first used, in the period or before it.
    skills: dict[str, datetime] = {}


class EventBuilder:
    """One builder follows all the sessions of a slice, oldest first, so that it meets an original before its copy."""

    def __init__(self, settings: Settings, period: Period) -> None:
        self._start, self._end = period.start, period.end
        self._interpreter = reader().interpreter(settings)
        self._role_skill = settings.get("skills.role", str)
        self._excerpts = settings.get("excerpts", ExcerptSettings)
        self._seen_records: set[str] = set()
        self._failed_calls, self._skill_calls = Originals[Stamped](), Originals[Stamped]()

    def follow(self, story: Iterable[notes.Entry], conversation: Conversation) -> None:
        for entry in story:
            if type(entry) is notes.LastReply:
                conversation.last_reply = entry.text
            elif type(entry) is notes.LastAction:
                conversation.last_action, conversation.last_stopped_by = entry, None
            else:
                _HANDLERS[type(entry)](self, entry, conversation)

    def _record_counts(self, entry: notes.Message | notes.Compaction) -> bool:
        """Whether it lies in the period and has not been seen before."""
        return is_new_record(entry, self._seen_records) and self._start <= entry.at < self._end

    def _call_counts(self, seen: Originals[Stamped], call: Stamped, at: datetime) -> bool:
        return seen.is_new(call) and self._start <= at < self._end

    def _compaction(self, entry: notes.Compaction, conversation: Conversation) -> None:
        conversation.events.compactions += self._record_counts(entry)

    def _failed_command(self, entry: notes.FailedCommand, conversation: Conversation) -> None:
        if self._call_counts(self._failed_calls, entry, entry.at):
            events, command = conversation.events, shorten(entry.command, _COMMAND_LIMIT)
            events.failures.append(
                CommandFailure(events.id, moment_of(entry.at), command, entry.exit_code, entry.complaint, entry.id)
            )

    def _first_reply(self, entry: notes.FirstReply, conversation: Conversation) -> None:
        if conversation.last_input:
            conversation.last_input.next_reply = entry.text

    def _first_action(self, entry: notes.FirstAction, conversation: Conversation) -> None:
        if conversation.last_input:
            conversation.last_input.next_action = Action(entry.tool, entry.subject)

    def _skill(self, use: notes.SkillUse, conversation: Conversation) -> None:
        conversation.skills.setdefault(use.name, use.at)
        if not use.in_subagent:
            self._take_role(use.name, use.argument, use.at, conversation)
        if self._call_counts(self._skill_calls, use, use.at):
            conversation.events.skills.append(use.name)

    def _take_role(self, skill: str, argument: str, at: datetime, conversation: Conversation) -> None:
        if skill.rpartition(":")[2] == self._role_skill and conversation.role is None and at < self._end:
            conversation.role = argument

    def _message(self, message: notes.Message, conversation: Conversation) -> None:
        kind, conversation.last_input = self._interpreter.kind_of(message), None
        if kind is None:
            return
        follows_denial, conversation.denied_turn = conversation.denied_turn == message.turn_number, None
        if kind == "skill":
            conversation.skills.setdefault(message.command, message.at)
            self._take_role(message.command, message.argument, message.at, conversation)
            if self._record_counts(message):
                conversation.events.skills.append(message.command)
        elif self._record_counts(message):
            event = self._add_input(message, kind, message.text, _last_action(conversation), conversation)
            event.follows_denial, event.is_queued, conversation.last_input = follows_denial, message.is_queued, event
            event.stopped_by = conversation.last_stopped_by

    def _failure(self, failure: notes.Failure, conversation: Conversation) -> None:
        refusal, call, events = self._interpreter.refusal_in(failure), failure.call, conversation.events
        if isinstance(refusal, ByOwner) and not failure.in_subagent:
            conversation.denied_turn = failure.turn_number
        if refusal:
            conversation.stopped_by[call.id] = _FATES[type(refusal)]
            if not failure.in_subagent and self._action(call) == _last_action(conversation):
                conversation.last_stopped_by = conversation.stopped_by[call.id]
        at = call.at if isinstance(refusal, ByHook) else failure.at
        if not self._call_counts(self._failed_calls, call, at):
            return
        match refusal:
            case None:
                events.other_errors += 1
            case ByRule():
                events.rule_denials += 1
            case ByHook():
                events.refusals.append(_hook_refusal(refusal, call, conversation))
            case ByClassifier(reason):
                shown = self._shortened(self._with_words(self._action(call)))
                events.classifier_denials.append(ClassifierDenial(events.id, moment_of(at), reason, shown, call.id))
            case ByOwner(feedback):
                # The denied call may lie in another file. The agent's last call is then the best guess.
                action = self._with_words(self._action(call) if call.tool or call.input else _last_action(conversation))
                self._add_input(failure, "denial", feedback, action, conversation).in_subagent = failure.in_subagent

    def _action(self, call: notes.FullCall) -> Action:
        return Action(call.tool, self._interpreter.subject_of(call))

    def _add_input(
        self,
        entry: notes.Message | notes.Failure,
        kind: Literal["prompt", "interruption", "denial"],
        text: str,
        action: Action,
        conversation: Conversation,
    ) -> OwnerInput:
        reply = conversation.last_reply
        event = OwnerInput(
            session=conversation.events.id,
            id=entry.id,
            at=moment_of(entry.at),
            kind=kind,
            text=text,
            last_action=self._shortened(action) if action.tool or action.subject else None,
            last_reply=reply[max(0, len(reply) - self._excerpts.reply) :] or None,
        )
        conversation.events.inputs.append(event)
        return event

    def _with_words(self, action: Action) -> Action:
        words = self._interpreter.shell_words(action.tool, action.subject)
        return Action(action.tool, action.subject, tuple(shorten(word, _COMMAND_LIMIT) for word in words))

    def _shortened(self, action: Action) -> Action:
        return action.shown_as(shorten(str(action), self._excerpts.action))


def _last_action(conversation: Conversation) -> Action:
    """Blank if the agent has made no call."""
    note = conversation.last_action
    return Action(note.tool, note.subject) if note else Action("")


def record_ids(story: Iterable[notes.Entry]) -> list[str]:
    """The ids by which the builder recognises a copy."""
    without_id = (notes.LastReply, notes.FirstReply, notes.ActionNote)
    entries = [it for it in story if not isinstance(it, without_id)]
    originals = [it.original for it in entries if isinstance(it, notes.Message | notes.Compaction) and it.original]
    return [*(it.call.id if isinstance(it, notes.Failure) else it.id for it in entries), *originals]


def _hook_refusal(refusal: ByHook, call: notes.FullCall, conversation: Conversation) -> HookRefusal:
    return HookRefusal(
        session=conversation.events.id,
        at=moment_of(call.at),
        tool_use_id=call.id,
        is_block=refusal.has_marker,
        hook=refusal.hook,
        tool=call.tool or None,
        input=call.input,
        redacted=call.is_redacted,
        cwd=call.cwd,
        message=shorten(refusal.message, _MESSAGE_LIMIT),
        branch=call.branch or None,
        permission_mode=call.permission_mode or None,
        agent_id=call.agent_id or None,
        skills=tuple(name for name, at in conversation.skills.items() if name and at < call.at),
    )


_HANDLERS: dict[type, Callable[[EventBuilder, Any, Conversation], None]] = {
    notes.FirstReply: EventBuilder._first_reply,
    notes.FirstAction: EventBuilder._first_action,
    notes.Message: EventBuilder._message,
    notes.Failure: EventBuilder._failure,
    notes.FailedCommand: EventBuilder._failed_command,
    notes.SkillUse: EventBuilder._skill,
    notes.Compaction: EventBuilder._compaction,
}
