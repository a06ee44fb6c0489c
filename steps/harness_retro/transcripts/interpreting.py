"""What a message or a tool's error turns out to be, once the client's wording is understood.

This is worked out for each slice and never stored, so a changed setting also holds for deleted transcripts.
"""

from typing import Literal, Protocol

from msgspec import Struct

from harness_retro.transcripts.notes import Failure, FullCall, Message

MessageKind = Literal["prompt", "interruption", "skill"]


class ByHook(Struct, frozen=True):
    # The file name of its script, if the refusal names one.
    hook: str | None
    message: str
    has_marker: bool


class ByClassifier(Struct, frozen=True):
    reason: str | None


class ByOwner(Struct, frozen=True):
    feedback: str


class ByRule(Struct, frozen=True):
    """A permission rule denied the call, or none allowed it and nobody could be asked."""


class CalledOff(Struct, frozen=True):
    """Nobody judged the call: the client shut down, the turn was interrupted or a call beside it failed."""


Refusal = ByHook | ByClassifier | ByOwner | ByRule | CalledOff


class Interpreter(Protocol):
    def kind_of(self, message: Message) -> MessageKind | None:
        """None if the client wrote it, or if it is one of the client's own commands."""

    def refusal_in(self, failure: Failure) -> Refusal | None:
        """Who refused the call. None if it ran and failed."""

    def subject_of(self, call: FullCall) -> str:
        """Its command, path, pattern or the like; empty if it has none."""

    def shell_words(self, tool: str, subject: str) -> tuple[str, ...]:
        """The main program of a shell call and its first argument. Empty for any other tool."""
