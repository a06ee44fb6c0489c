"""Understands Claude Code's wording: what kind a message is, and who refused a tool call."""

import re
from collections.abc import Iterable

from msgspec import Struct

from harness_retro.core.settings import Settings
from harness_retro.shell import parser
from harness_retro.shell.scripts import script_name
from harness_retro.transcripts.claude import wording
from harness_retro.transcripts.interpreting import (
    ByClassifier,
    ByHook,
    ByOwner,
    ByRule,
    CalledOff,
    MessageKind,
    Refusal,
)
from harness_retro.transcripts.notes import Failure, FullCall, Message

_ERROR_PREFIX = re.compile(r"\s*(?:<tool_use_error>)?(?:Error: )?")
_REASON = re.compile(r"Reason: \[([^\]\n]{1,200})\]")
_FEEDBACK = re.compile(r"(?:[Tt]he user said|following reason for the rejection):\s*")
_NOTE_TO_THE_MODEL = "\n\nNote: The user's next message may contain"
_GENERATED_FEEDBACK = "The user wants to clarify these questions."
_CALLED_OFF = re.compile(r"\[Request interrupted|Interrupted by user|Sibling tool call errored|Cancelled: parallel")
# The client asks the owner about these calls, and tags most refusals of them as a permission rule's.
_QUESTIONS = ("ExitPlanMode", "AskUserQuestion")
# The client's own browser tools refuse under that tag too.
_BROWSER_TOOLS = "mcp__claude-in-chrome__"
# How the client itself words a shell call's error. Any other wording, after hooks ran, is a hook's own.
_CLIENT_WORDING = re.compile(
    r"\s*(?:$|Exit code|<tool_use_error>|\[Request interrupted|Error|Command |Cancelled|Interrupted|Sibling"
    r"|Permission |Claude requested|This (?:Bash )?command|Shell |.{0,200}(?:approval|temporarily unavailable"
    r"|was blocked\. For security))"
)


class PromptSettings(Struct, frozen=True):
    wrappers: list[str]
    interruptions: tuple[str, ...]
    generated: tuple[str, ...]


class DenialSettings(Struct, frozen=True):
    hook_patterns: list[str]
    classifier_patterns: list[str]
    owner_patterns: list[str]
    rule_patterns: list[str]


class ClaudeInterpreter:
    def __init__(self, settings: Settings) -> None:
        self._prompts, denials = settings.get("prompts", PromptSettings), settings.get("denials", DenialSettings)
        self._wrappers = {name.strip("<>") for name in self._prompts.wrappers}
        self._built_in = {name.removeprefix("/") for name in settings.get("skills.built_in", list[str])}
        self._hook = list(map(re.compile, denials.hook_patterns))
        self._classifier = list(map(re.compile, denials.classifier_patterns))
        self._owner = list(map(re.compile, denials.owner_patterns))
        self._rule = list(map(re.compile, denials.rule_patterns))
        self._marker = settings.get("block_marker", str)

    def kind_of(self, message: Message) -> MessageKind | None:
        if not self._wrappers.issuperset(message.tags):
            return None
        if message.command:
            return None if message.command in self._built_in else "skill"
        if message.text.startswith(self._prompts.interruptions):
            return "interruption"
        return None if message.text.startswith(self._prompts.generated) else "prompt"

    def refusal_in(self, failure: Failure) -> Refusal | None:
        text = _ERROR_PREFIX.sub("", failure.text, count=1).removesuffix("</tool_use_error>")
        if found := _first_match(self._hook, text):
            command, message = wording.split_hook_command(text[found.end() :].strip())
            if message.startswith(wording.CRASHED_HOOK):
                return None
            return ByHook(script_name(command), message, self._marker in message)
        if failure.denial_kind == "automode-blocked" or _first_match(self._classifier, text):
            return ByClassifier(reason[1] if (reason := _REASON.search(text)) else None)
        if failure.denial_kind in ("interrupted", "cancelled", wording.SHUTDOWN) or _CALLED_OFF.match(text):
            return CalledOff()
        if _first_match(self._rule, text):
            return ByRule()
        if self._is_the_owners(failure, text):
            return ByOwner(_feedback(failure.feedback, text))
        if _is_bare_hook_reason(failure) or (failure.denial_kind == "permission-rule" and self._has_marker(text)):
            return ByHook(None, text, self._marker in text)
        return ByRule() if failure.denial_kind == "permission-rule" else None

    def _is_the_owners(self, failure: Failure, text: str) -> bool:
        kind = failure.denial_kind
        if kind == "permission-rule" and (failure.feedback or failure.call.tool in _QUESTIONS):
            return not self._has_marker(text)
        return kind == "user-rejected" or (kind in ("", "permission-rule") and bool(_first_match(self._owner, text)))

    def _has_marker(self, text: str) -> bool:
        return bool(self._marker) and self._marker in text

    def subject_of(self, call: FullCall) -> str:
        return wording.subject_of(call)

    def shell_words(self, tool: str, subject: str) -> tuple[str, ...]:
        if tool == "Bash" and (command := parser.main_command(subject)):
            return command.program, *command.words[1:2]
        return parser.first_words(subject) if tool in ("Bash", "PowerShell") else ()


def _first_match(patterns: Iterable[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next((found for pattern in patterns if (found := pattern.match(text))), None)


def _is_bare_hook_reason(failure: Failure) -> bool:
    """For a result that is not in the client's words for a refusal. A hook that answers in JSON gets no prefix."""
    call = failure.call
    if failure.denial_kind == "permission-rule":
        return not call.tool.startswith(_BROWSER_TOOLS)
    # Older clients tag nothing, and only Bash's own errors are regular enough to tell from a hook's reason.
    return (
        call.met_hooks and call.tool == "Bash" and not failure.denial_kind and not _CLIENT_WORDING.match(failure.text)
    )


def _feedback(structured: str, text: str) -> str:
    found = _FEEDBACK.search(text)
    feedback = (structured or (text[found.end() :] if found else "")).partition(_NOTE_TO_THE_MODEL)[0].strip()
    return "" if feedback.startswith(_GENERATED_FEEDBACK) else feedback
