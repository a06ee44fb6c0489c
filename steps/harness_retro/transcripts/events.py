"""The events of a slice: interpreted, redacted, each counted once. events.jsonl has one line for each session."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from harness_retro.transcripts.copies import is_numbered
from harness_retro.transcripts.highlights import Fate
from harness_retro.transcripts.notes import CallSum, HookSum, TurnSum

# The name under which a missing role, model, hook or reason is counted.
NONE = "none"

_Part = TypeVar("_Part")


class Action(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A tool call in short. Shown as `Bash: git branch -m feat/x`."""

    tool: str
    # Its command, path, pattern or the like; empty if it has none.
    subject: str = ""
    # Only for a shell call that was denied: the program that it is mainly about, and that program's first argument.
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.tool}: {self.subject}" if self.subject else self.tool

    def shown_as(self, text: str) -> "Action":
        """This action after its shown text was cut or redacted. If that reached into the tool, all of it is `tool`."""
        subject = text.removeprefix(f"{self.tool}: ")
        return Action(self.tool, subject, self.words) if subject not in ("", text) else Action(text, "", self.words)


class _Event(msgspec.Struct, omit_defaults=True, gc=False):
    session: str


class OwnerInput(_Event):
    """Something the owner did, with what the agent did and said just before and just after."""

    id: str
    at: str
    kind: Literal["prompt", "interruption", "denial"]
    text: str
    last_action: Action | None
    last_reply: str | None
    in_subagent: bool = False
    # It came right after a denial. The client follows most denials with an interruption that the owner never made.
    follows_denial: bool = False
    # Typed while the agent was working.
    is_queued: bool = False
    next_reply: str = ""
    next_action: Action | None = None
    # Who stopped `last_action`, if it never ran. Not set for a denial, which says so itself.
    stopped_by: Fate | None = None


class HookRefusal(_Event):
    # When the refused call was made.
    at: str
    tool_use_id: str
    # Its message has the block marker.
    is_block: bool
    hook: str | None
    tool: str | None
    input: dict[str, Any]
    # Redaction changed the input.
    redacted: bool
    cwd: str
    message: str
    branch: str | None
    permission_mode: str | None
    agent_id: str | None
    # The folder in which its session began.
    started_in: str | None = None
    agent_type: str | None = None
    # Those that the session had used by then. Their hooks stay in force.
    skills: tuple[str, ...] = ()

    @property
    def call_id(self) -> str:
        return unique_call_id(self.tool_use_id, self.at)


def unique_call_id(tool_use_id: str, at: str | None) -> str:
    return f"{tool_use_id}@{at}" if at and is_numbered(tool_use_id) else tool_use_id


class ClassifierDenial(_Event):
    at: str
    reason: str | None
    action: Action
    call_id: str = ""


class CommandFailure(_Event):
    at: str
    command: str
    exit_code: int
    complaint: str
    call_id: str = ""


class Setbacks(msgspec.Struct, omit_defaults=True):
    """What went wrong in a session. Decoding only this part of its line is quicker than decoding all of it."""

    refusals: list[HookRefusal] = []
    classifier_denials: list[ClassifierDenial] = []
    failures: list[CommandFailure] = []

    @property
    def blocks(self) -> list[HookRefusal]:
        return [refusal for refusal in self.refusals if refusal.is_block]


class Dialogue(msgspec.Struct):
    """Another part that is read alone: what the owner did."""

    inputs: list[OwnerInput] = []


class Prompt(_Event):
    """An `OwnerInput` without what stands around it."""

    id: str
    at: str
    kind: str
    text: str


class SessionDigest(msgspec.Struct):
    """The part that the finding rules read."""

    id: str = ""
    at: str | None = None
    inputs: list[Prompt] = []
    skills: list[str] = []
    hooks: list[HookSum] = []


class SessionCalls(msgspec.Struct):
    """A part that few rules need."""

    id: str = ""
    at: str | None = None
    calls: list[CallSum] = []


class SessionEvents(Setbacks):
    inputs: list[OwnerInput] = []
    id: str = ""
    # The moment of its first record in the period. None if there is none, or if only its subagents' files are left;
    # it does not count as a session then.
    at: str | None = None
    role: str | None = None
    start_context: int | None = None
    turns: list[TurnSum] = []
    calls: list[CallSum] = []
    skills: list[str] = []
    compactions: int = 0
    hooks: list[HookSum] = []
    # Calls that ran and failed, `failures` aside.
    other_errors: int = 0
    rule_denials: int = 0
    # Some of it was stored by release 0.1.0, and its transcript is gone.
    lacks_log: bool = False


def read_event_lines(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=1 << 18) as stream:
        yield from stream


def read_events(path: Path, part: type[_Part]) -> Iterator[_Part]:
    return map(msgspec.json.Decoder(part).decode, read_event_lines(path))


def read_blocks(path: Path) -> list[HookRefusal]:
    """Of all the sessions. Refusals come first in a line, and the many lines with none are not decoded."""
    lines = (line for line in read_event_lines(path) if line.startswith(b'{"refusals":'))
    return [block for part in map(msgspec.json.Decoder(Setbacks).decode, lines) for block in part.blocks]


def read_setbacks(path: Path) -> Setbacks:
    """The setbacks of all the sessions together."""
    whole = Setbacks()
    for part in read_events(path, Setbacks):
        whole.refusals += part.refusals
        whole.classifier_denials += part.classifier_denials
        whole.failures += part.failures
    return whole
