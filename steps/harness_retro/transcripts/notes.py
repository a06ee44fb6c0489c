"""Notes: what the store keeps of one transcript.

No setting but the secret patterns has shaped them, so a changed setting also holds for deleted transcripts.
The store keeps the fields by position: add one only at the end of its class, with a default, and never reuse a tag.
"""

from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Raw, Struct


class Note(Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Turn(Note, gc=False):
    """One response of the model, with its tokens."""

    id: str
    at: datetime
    model: str
    # The client that wrote it logged a placeholder in place of the output tokens.
    is_rough: bool
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def take_largest(self, input: int, output: int, cache_read: int, cache_write: int) -> None:
        """Each record of a turn repeats its usage, and the early ones fall short."""
        if input > self.input:
            self.input = input
        if output > self.output:
            self.output = output
        if cache_read > self.cache_read:
            self.cache_read = cache_read
        if cache_write > self.cache_write:
            self.cache_write = cache_write


class Call(Note, gc=False):
    """What is kept of every tool call."""

    id: str
    at: datetime
    tool: str
    # Absolute: the file that it names, or those that its shell command reads.
    paths: tuple[str, ...] = ()
    # The model that it asks a subagent to use.
    model: str = ""
    # The codegraph subcommands that its shell command runs.
    codegraph: tuple[str, ...] = ()


class TurnSum(Note, gc=False):
    """Turns by one model."""

    model: str
    count: int
    # Those whose client logged a placeholder in place of the output tokens.
    rough: int
    input: int
    output: int
    cache_read: int
    cache_write: int


class CallSum(Note, gc=False):
    """Calls of one tool."""

    tool: str
    count: int
    first: datetime
    # For each call that has any, its paths.
    paths: list[tuple[str, ...]] = []
    # For each call that names one.
    models: list[str] = []
    # The codegraph subcommands that the calls ran, each once a call.
    codegraph: list[str] = []

    @property
    def short_name(self) -> str:
        """An MCP tool without its server: `mcp__codegraph__codegraph_explore` is `codegraph_explore`."""
        return self.tool.rpartition("__")[2]


class Tally(Note):
    """A file's turns and calls added up, so that a slice need not unpack them one by one."""

    first: datetime
    last: datetime
    # A checksum of each turn's and call's id. Files with none in common hold no copies of each other's records.
    id_checksums: list[int]
    turns: list[TurnSum]
    calls: list[CallSum]
    start_turn: Turn | None


class FullCall(Note, gc=False):
    """A call with its input and all else that a hook is told. Kept only while it has no result, or if it failed."""

    id: str
    at: datetime
    cwd: str
    tool: str = ""
    input: dict[str, Any] = {}
    branch: str = ""
    permission_mode: str = ""
    agent_id: str = ""
    # Hooks are known to have run before it.
    met_hooks: bool = False
    is_redacted: bool = False


class LastReply(Note, tag=1):
    """What the agent had last said before the entries that follow."""

    text: str


class ActionNote(Note):
    tool: str
    # Its command, path, pattern or the like; empty if it has none.
    subject: str = ""


class LastAction(ActionNote, tag=2):
    """The agent's last call before the entries that follow."""


class Message(Note, tag=3):
    """A record on the owner's side that carries no tool result."""

    id: str
    at: datetime
    turn_number: int
    # The names of the `<tag>…</tag>` blocks that it opens with, and what follows them.
    tags: list[str]
    text: str
    # The slash command that those blocks name, and its first argument.
    command: str
    argument: str
    is_queued: bool = False


class Failure(Note, tag=4):
    """A tool result that is an error."""

    id: str
    at: datetime
    turn_number: int
    in_subagent: bool
    text: str
    # Blank but for its id when the call is not in this file.
    call: FullCall
    # The client's own tag for who refused the call, and the owner's words, where it records them apart from the text.
    denial_kind: str
    feedback: str


class FailedCommand(Note, tag=5):
    """A shell command that ran and failed."""

    id: str
    at: datetime
    command: str
    exit_code: int
    # A reader puts the whole output here. Scrubbing keeps one line of it: see complaints.py.
    complaint: str = ""


class SkillUse(Note, tag=6):
    id: str
    at: datetime
    in_subagent: bool
    name: str
    argument: str


class Compaction(Note, tag=7):
    id: str
    at: datetime


class FirstReply(Note, tag=8):
    """How the agent began its answer to the last message."""

    text: str


class FirstAction(ActionNote, tag=9):
    """The agent's first call after the last message."""


Entry = LastReply | LastAction | FirstReply | FirstAction | Message | Failure | FailedCommand | SkillUse | Compaction


class Span(Note, gc=False):
    """The lines of one quarter of an hour. In every time zone a day begins between two spans, never inside one."""

    first: datetime
    last: datetime
    size: int = 0
    bad_lines: int = 0


class ReadingState(Note):
    """Where the reading of a file stands: all that is needed to go on when the file grows."""

    at: datetime
    cwd: str
    permission_mode: str = ""
    unanswered: dict[str, FullCall] = {}
    # The current turn of the main agent. The number grows whenever the turn changes.
    turn: str = ""
    turn_number: int = 0
    # The turn in which it last said something.
    reply_turn: str = ""
    # A turn or a compaction has been seen, so no later turn can give the start context.
    is_past_start: bool = False
    # The turn whose context is the session's start context, and the session that its record names.
    start_turn: str = ""
    start_session: str = ""
    # Whether the agent has said something, and made a call, since the last message.
    has_replied: bool = True
    has_acted: bool = True


class Notes(Note):
    state: ReadingState
    turns: list[Turn] = []
    calls: list[Call] = []
    # What the owner did and what went wrong, with the agent's words and calls around it, in the file's order.
    story: list[Entry] = []
    spans: list[Span] = []
    # None if there is neither a turn nor a call.
    tally: Tally | None = None
    # Set when they are packed. Release 0.1.0 did not set it, and stored an action's tool and subject as one text.
    has_subjects: bool = False

    def followed_by(self, later: "Notes") -> "Notes":
        return Notes(
            later.state,
            self.turns + later.turns,
            self.calls + later.calls,
            self.story + later.story,
            self.spans + later.spans,
        )


class BriefNotes(Note):
    """`Notes` with the turns and calls left packed, because the tally is mostly enough."""

    state: ReadingState
    turns: Raw = Raw()
    calls: Raw = Raw()
    story: list[Entry] = []
    spans: list[Span] = []
    tally: Tally | None = None
    has_subjects: bool = False


# A call, with the working folder and the command or file name that its paths were worked out from.
PathOrigin = tuple[Call, str, str]


class TakenNotes(NamedTuple):
    """Notes as a reader hands them over, not yet redacted."""

    notes: Notes
    # The offset after the last line that was read.
    end: int
    path_origins: list[PathOrigin]
