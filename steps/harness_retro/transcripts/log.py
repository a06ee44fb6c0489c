"""The log of one transcript: every call with its outcome, every hook run, and what was loaded.

It is larger than the notes and few runs need it, so the store keeps it apart. The rules for fields in notes.py hold.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct, field

from harness_retro.transcripts.notes import NO_ID, Call, FullCall, Id, Note, Notes


class Ending(IntEnum):
    """How a call ended. Who refused one is worked out later, from its failure in the story."""

    UNANSWERED = 0
    SUCCESS = 1
    ERROR = 2
    # The client saw a success, but the output tells of an error. Mostly a pipe hid the exit code.
    HIDDEN_ERROR = 3


class Launch(Note, gc=False):
    """The subagent that a call started."""

    agent: Id
    type: str
    # Empty where the client does not say. The agent's turns then do.
    model: str


class LoggedCall(Note, gc=False):
    call: FullCall
    ending: Ending = Ending.UNANSWERED
    # From the call to its result, which includes any wait for the owner's permission.
    milliseconds: int | None = None
    # Bytes of the result, as the transcript has it.
    output_size: int = 0
    # A reader puts the whole output of a failure here. Scrubbing keeps its telling lines.
    error: str = ""
    exit_code: int | None = None
    launch: Launch | None = None
    # The CI jobs that its output shows as failed: `job`, or `job<tab>step`.
    red_checks: tuple[str, ...] = ()


class HookEnding(IntEnum):
    """The higher tells more, and wins where two records speak of one run."""

    UNKNOWN = 0
    SUCCESS = 1
    CANCELLED = 2
    # It stopped something on purpose.
    BLOCKED = 3
    FAILED = 4
    TIMED_OUT = 5


class HookSource(IntEnum):
    """The client may write of one run up to three times."""

    START = 0
    RESULT = 1
    SUMMARY = 2
    # A summary's error that names none of its hooks. It is a failure, but no further run.
    STRAY_ERROR = 3


class HookRun(Note, gc=False):
    id: Id
    at: datetime
    place: int
    source: HookSource
    # The same for all the hooks that one event started. For a tool's event, it is the id of the call.
    trigger: Id
    event: str
    command: str
    ending: HookEnding = HookEnding.UNKNOWN
    milliseconds: int | None = None
    # As in a call.
    error: str = ""
    # As in a message.
    original: Id = NO_ID


class Load(Note, gc=False):
    """Something that the client put into the agent's context."""

    id: Id
    at: datetime
    place: int
    # Such as `skills` or `instructions`. With `left-out`, the output of a shell line in a command's file was too
    # large, and the agent got a preview in place of so many characters.
    kind: str
    names: list[str]
    characters: int
    agent: str = ""
    # For what a hook added: the hook's trigger.
    trigger: Id = NO_ID


class Log(Note):
    # In the order of their results. Those that still wait for one are in the notes' state.
    calls: list[LoggedCall] = field(default_factory=list)
    # One for each record of a run. hook_runs.py joins them.
    hooks: list[HookRun] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)

    def followed_by(self, later: "Log") -> "Log":
        return Log(self.calls + later.calls, self.hooks + later.hooks, self.loads + later.loads)


class Wanted(Struct, frozen=True):
    """A part of a log. More may be unpacked, so whoever asks checks each item again."""

    hooks: bool = False
    calls: bool = False
    only_failed_calls: bool = False
    # Texts in lower-case ASCII, all of which a call has somewhere in it.
    call_parts: Sequence[bytes] = ()


# A call, with the working folder and the command or file name that its paths were worked out from.
PathOrigin = tuple[Call, str, str]


class TakenNotes(NamedTuple):
    """Notes as a reader hands them over, not yet redacted."""

    notes: Notes
    log: Log
    # The offset after the last line that was read.
    end: int
    path_origins: list[PathOrigin]


# Begins the redaction of a logged call, and makes it smaller. A reader calls it before it uses the call's error.
Shrink = Callable[[LoggedCall], None]
