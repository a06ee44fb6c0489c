"""Understands Claude Code's wording: what kind a message is, and who refused a tool call."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from harness_retro.core.settings import Settings
from harness_retro.shell import parser
from harness_retro.shell.scripts import script_name
from harness_retro.transcripts.claude import calls
from harness_retro.transcripts.interpreting import ByClassifier, ByHook, ByOwner, MessageKind, Refusal
from harness_retro.transcripts.notes import Failure, FullCall, Message

_ERROR_PREFIX = re.compile(r"\s*(?:<tool_use_error>)?(?:Error: )?")
_BEFORE_A_HOOK_COMMAND = re.compile(r"[^\[\n]{0,200} hook[ a-z]{0,30}:\s{1,9}(?:- )?(?=\[)")
_CRASHED_HOOK = "Failed with non-blocking status code"
_REASON = re.compile(r"Reason: \[([^\]\n]{1,200})\]")
_FEEDBACK = re.compile(r"(?:[Tt]he user said|following reason for the rejection):\s*")
_NOTE_TO_THE_MODEL = "\n\nNote: The user's next message may contain"
_GENERATED_FEEDBACK = "The user wants to clarify these questions."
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


class ClaudeInterpreter:
    def __init__(self, settings: Settings) -> None:
        self._prompts, denials = settings.get("prompts", PromptSettings), settings.get("denials", DenialSettings)
        self._wrappers = {name.strip("<>") for name in self._prompts.wrappers}
        self._built_in = {name.removeprefix("/") for name in settings.get("skills.built_in", list[str])}
        self._hook = list(map(re.compile, denials.hook_patterns))
        self._classifier = list(map(re.compile, denials.classifier_patterns))
        self._owner = list(map(re.compile, denials.owner_patterns))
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
            command, message = _split_hook_command(text[found.end() :].strip())
            if message.startswith(_CRASHED_HOOK):
                return None
            return ByHook(script_name(command), message, self._marker in message)
        if failure.denial_kind == "automode-blocked" or _first_match(self._classifier, text):
            return ByClassifier(reason[1] if (reason := _REASON.search(text)) else None)
        if failure.denial_kind == "user-rejected" or (not failure.denial_kind and _first_match(self._owner, text)):
            return ByOwner(_feedback(failure.feedback, text))
        if _is_bare_hook_reason(failure):
            return ByHook(None, text, self._marker in text)
        return None

    def subject_of(self, call: FullCall) -> str:
        return calls.subject_of(call)

    def shell_words(self, tool: str, subject: str) -> tuple[str, ...]:
        if tool == "Bash" and (command := parser.main_command(subject)):
            return command.program, *command.words[1:2]
        return parser.first_words(subject) if tool in ("Bash", "PowerShell") else ()


def redact_error(text: str, redact: Callable[[str], str]) -> str:
    """Part by part, or in `hook error: [check-secret]: No commits` the word "No" would be taken for a secret."""
    if opening := _BEFORE_A_HOOK_COMMAND.match(text):
        command, message = _split_hook_command(text[opening.end() :])
        if command:
            return f"{redact(opening[0])}[{redact(command)}]: {redact(message)}"
    return redact(text)


def _first_match(patterns: Iterable[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next((found for pattern in patterns if (found := pattern.match(text))), None)


def _is_bare_hook_reason(failure: Failure) -> bool:
    """Some versions show a hook's reason with no prefix. Only Bash's own errors are regular enough to tell from it."""
    call = failure.call
    return (
        call.met_hooks and call.tool == "Bash" and not failure.denial_kind and not _CLIENT_WORDING.match(failure.text)
    )


def _feedback(structured: str, text: str) -> str:
    found = _FEEDBACK.search(text)
    feedback = (structured or (text[found.end() :] if found else "")).partition(_NOTE_TO_THE_MODEL)[0].strip()
    return "" if feedback.startswith(_GENERATED_FEEDBACK) else feedback


def _split_hook_command(text: str) -> tuple[str, str]:
    """`[command]: message` as its two parts. The command may hold brackets, and a message may start with a [tag]."""
    if not text.startswith("["):
        return "", text
    depth, quote = 0, re.search(r"[\"']", text)
    for bracket in re.finditer(r"[\[\]]", text):
        depth += 1 if bracket[0] == "[" else -1
        if depth <= 0 and text.startswith(":", bracket.end()):
            return text[1 : bracket.start()], text[bracket.end() + 1 :].strip()
        if depth == 0 and not (quote and quote.start() < bracket.start()):
            return "", text
    command, separator, message = text[1:].partition("]: ")
    return (command, message.strip()) if separator else ("", text)
