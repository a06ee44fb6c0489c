"""A file's story -> the period's events: applies the rules and drops copies."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from harness_retro.core.period import Period, moment_of
from harness_retro.core.text import shorten
from harness_retro.shell import parser
from harness_retro.transcripts import notes
from harness_retro.transcripts.calls import describe
from harness_retro.transcripts.events import (
    Action,
    ClassifierDenial,
    CommandFailure,
    HookRefusal,
    OwnerInput,
    SessionEvents,
)
from harness_retro.transcripts.messages import MessageRules
from harness_retro.transcripts.refusals import ByClassifier, ByHook, ByOwner, RefusalRules

# A hook that prints a whole test run should not fill the harness's repository.
_MESSAGE_LIMIT = 4000
_COMMAND_LIMIT = 500


class Conversation(Struct):
    """Follows one session's main thread, to know what came before and after each thing the owner did."""

    events: SessionEvents
    last_action: str = ""
    last_reply: str = ""
    # The number of the turn that the owner has just denied a call of.
    denied_turn: int | None = None
    # Empty once the role skill has been called without an argument.
    role: str | None = None
    # None if the last message was no input of this period.
    last_input: OwnerInput | None = None


class Classifier:
    def __init__(self, rules: Mapping[str, Any], period: Period) -> None:
        self._start, self._end = period.start, period.end
        self._messages = MessageRules(rules["prompts"], rules["skills"])
        self._refusals = RefusalRules(rules["denials"], rules["block_marker"])
        self._role_skill = rules["skills"]["role"]
        self._excerpts = rules["excerpts"]
        self._seen: set[tuple[type, str]] = set()

    def follow(self, story: Iterable[notes.Entry], conversation: Conversation) -> None:
        for entry in story:
            if type(entry) is notes.Reply:
                conversation.last_reply = entry.text
            elif type(entry) is notes.Action:
                conversation.last_action = entry.text
            else:
                _HANDLERS[type(entry)](self, entry, conversation)

    def _counts(self, kind: type, identity: str, at: datetime) -> bool:
        """Whether this is the first sight of something, and in the period."""
        if (kind, identity) in self._seen:
            return False
        self._seen.add((kind, identity))
        return self._start <= at < self._end

    def _compaction(self, entry: notes.Compaction, conversation: Conversation) -> None:
        conversation.events.compactions += self._counts(notes.Compaction, entry.id, entry.at)

    def _failed_command(self, entry: notes.FailedCommand, conversation: Conversation) -> None:
        if self._counts(notes.FailedCommand, entry.id, entry.at):
            events, command = conversation.events, shorten(entry.command, _COMMAND_LIMIT)
            events.failures.append(
                CommandFailure(events.id, moment_of(entry.at), command, entry.exit_code, entry.complaint)
            )

    def _first_reply(self, entry: notes.FirstReply, conversation: Conversation) -> None:
        if conversation.last_input:
            conversation.last_input.next_reply = entry.text

    def _first_action(self, entry: notes.FirstAction, conversation: Conversation) -> None:
        if conversation.last_input:
            conversation.last_input.next_action = _action(entry.text)

    def _skill(self, use: notes.SkillUse, conversation: Conversation) -> None:
        is_role = use.name.rpartition(":")[2] == self._role_skill and not use.in_subagent
        if is_role and conversation.role is None and use.at < self._end:
            conversation.role = use.argument
        if self._counts(notes.SkillUse, use.id, use.at):
            conversation.events.skills.append(use.name)

    def _message(self, message: notes.Message, conversation: Conversation) -> None:
        kind, conversation.last_input = self._messages.classify(message), None
        if kind is None:
            return
        follows_denial, conversation.denied_turn = conversation.denied_turn == message.turn_number, None
        if kind == "skill":
            self._skill(notes.SkillUse(message.id, message.at, False, message.command, message.argument), conversation)
        elif self._counts(notes.Message, message.id, message.at):
            event = self._add_input(message, kind, message.text, conversation.last_action, conversation)
            event.follows_denial, event.is_queued, conversation.last_input = follows_denial, message.is_queued, event

    def _failure(self, failure: notes.Failure, conversation: Conversation) -> None:
        refusal, call, events = self._refusals.classify(failure), failure.call, conversation.events
        if isinstance(refusal, ByOwner) and not failure.in_subagent:
            conversation.denied_turn = failure.turn_number
        at = call.at if isinstance(refusal, ByHook) else failure.at
        if not refusal or not self._counts(notes.Failure, call.id, at):
            return
        if isinstance(refusal, ByHook):
            events.refusals.append(_hook_refusal(refusal, call, events.id))
        elif isinstance(refusal, ByClassifier):
            action = self._denied(describe(call))
            events.classifier_denials.append(ClassifierDenial(events.id, moment_of(at), refusal.reason, action))
        else:
            text = describe(call) or conversation.last_action
            event = self._add_input(failure, "denial", refusal.feedback, "", conversation)
            event.last_action, event.in_subagent = self._denied(text) if text else None, failure.in_subagent

    def _denied(self, text: str) -> Action:
        whole, shown = _action(text), _action(shorten(text, self._excerpts["action"]))
        if whole.tool == "Bash" and (command := parser.main_command(whole.subject)):
            return Action(shown.tool, shown.subject, (command.program, *command.words[1:2]))
        is_shell = whole.tool in ("Bash", "PowerShell")
        return Action(shown.tool, shown.subject, parser.first_words(whole.subject) if is_shell else ())

    def _add_input(
        self,
        entry: notes.Message | notes.Failure,
        kind: Literal["prompt", "interruption", "denial"],
        text: str,
        action: str,
        conversation: Conversation,
    ) -> OwnerInput:
        reply = conversation.last_reply
        event = OwnerInput(
            session=conversation.events.id,
            id=entry.id,
            at=moment_of(entry.at),
            kind=kind,
            text=text,
            last_action=_action(shorten(action, self._excerpts["action"])) if action else None,
            last_reply=reply[max(0, len(reply) - self._excerpts["reply"]) :] or None,
        )
        conversation.events.inputs.append(event)
        return event


def _action(text: str) -> Action:
    tool, _, subject = text.partition(": ")
    return Action(tool, subject)


def identities(story: Iterable[notes.Entry]) -> list[str]:
    """The ids by which the classifier tells a copy."""
    wordings = (notes.Reply, notes.Action, notes.FirstReply, notes.FirstAction)
    return [it.call.id if isinstance(it, notes.Failure) else it.id for it in story if not isinstance(it, wordings)]


def _hook_refusal(refusal: ByHook, call: notes.Attempt, session: str) -> HookRefusal:
    return HookRefusal(
        session=session,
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
    )


_HANDLERS: dict[type, Callable[[Classifier, Any, Conversation], None]] = {
    notes.FirstReply: Classifier._first_reply,
    notes.FirstAction: Classifier._first_action,
    notes.Message: Classifier._message,
    notes.Failure: Classifier._failure,
    notes.FailedCommand: Classifier._failed_command,
    notes.SkillUse: Classifier._skill,
    notes.Compaction: Classifier._compaction,
}
