"""The client's names and phrases that both the taking of notes and their interpreter need."""

import re
from collections.abc import Callable

from harness_retro.transcripts.notes import FullCall

CRASHED_HOOK = "Failed with non-blocking status code"
# Ours, in place of the client's tag, which calls a shutdown a rejection by the owner.
SHUTDOWN = "shutdown"
# The first of these that a call has is its subject.
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "path", "url", "query", "skill", "description", "name")
_BEFORE_A_HOOK_COMMAND = re.compile(r"[^\[\n]{0,200} hook[ a-z]{0,30}:\s{1,9}(?:- )?(?=\[)")


def subject_of(call: FullCall) -> str:
    return argument(call, *_SUBJECTS)


def argument(call: FullCall, *names: str) -> str:
    for name in names:
        if (value := call.input.get(name)) and isinstance(value, str):
            return value
    return ""


def redact_error(text: str, redact: Callable[[str], str]) -> str:
    """Part by part, or in `hook error: [check-secret]: No commits` the word "No" would be taken for a secret."""
    if opening := _BEFORE_A_HOOK_COMMAND.match(text):
        command, message = split_hook_command(text[opening.end() :])
        if command:
            return f"{redact(opening[0])}[{redact(command)}]: {redact(message)}"
    return redact(text)


def split_hook_command(text: str) -> tuple[str, str]:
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
