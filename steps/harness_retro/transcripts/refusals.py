"""Tells who refused a tool call: a hook, the auto mode classifier, the owner, or nobody."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.core.files import Json
from harness_retro.shell import parser
from harness_retro.transcripts.notes import Failure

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
_INTERPRETER = re.compile(r"(?:(?:ba|z|da)?sh|python[\d.]*|node|bun|deno|tsx|npx|uvx?|ruby|perl|php|pwsh|powershell)")
_SCRIPT = re.compile(r".+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|cmd|bat)")
_SHELL_HELPERS = {
    "cd",
    "jq",
    "echo",
    "printf",
    "test",
    "grep",
    "exit",
    "cat",
    "hook",
    "source",
    ".",
    "true",
    "false",
}


class ByHook(Struct, frozen=True):
    hook: str | None
    message: str
    has_marker: bool


class ByClassifier(Struct, frozen=True):
    reason: str | None


class ByOwner(Struct, frozen=True):
    feedback: str


class RefusalRules:
    def __init__(self, denials: Json, block_marker: str) -> None:
        self._hook = list(map(re.compile, denials["hook_patterns"]))
        self._classifier = list(map(re.compile, denials["classifier_patterns"]))
        self._owner = list(map(re.compile, denials["owner_patterns"]))
        self._marker = block_marker

    def classify(self, failure: Failure) -> ByHook | ByClassifier | ByOwner | None:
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


def redact_refusal(text: str, redact: Callable[[str], str]) -> str:
    """In `hook error: [check-secret]: No commits` the message must not pass for the value of a secret."""
    if opening := _BEFORE_A_HOOK_COMMAND.match(text):
        command, message = _split_hook_command(text[opening.end() :])
        if command:
            return f"{redact(opening[0])}[{redact(command)}]: {redact(message)}"
    return redact(text)


def _first_match(patterns: Iterable[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next((found for pattern in patterns if (found := pattern.match(text))), None)


def _is_bare_hook_reason(failure: Failure) -> bool:
    """Some clients give a hook's JSON refusal with no prefix. Only a shell call's errors are regular enough to tell."""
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


def script_name(command: str) -> str | None:
    """The file name of the script that a hook's command runs; None for inline shell code."""
    # Backslashes before a name are a Windows path's, which the shell parser would drop.
    command = re.sub(r"\\(?=[\w.])", "/", command)
    programs = []
    for simple in parser.commands(command, "/"):
        if _INTERPRETER.fullmatch(simple.program):
            arguments = [
                word for word in simple.words[1:] if not word.startswith("-") and " " not in paths.file_name(word)
            ]
            scripts = [word for word in arguments if _SCRIPT.fullmatch(word)] or [w for w in arguments if "/" in w]
            if scripts:
                return paths.file_name(scripts[0])
        elif simple.program not in _SHELL_HELPERS:
            if "/" in simple.words[0] or _SCRIPT.fullmatch(simple.program):
                return simple.program
            programs.append(simple.program)
    is_one_program = len(programs) == 1 and not set(command) & set("|;&")
    return programs[0] if is_one_program else None
