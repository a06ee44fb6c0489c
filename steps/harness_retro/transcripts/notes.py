"""Notes: what the store keeps of one transcript.

No setting but the secret patterns has shaped them, so a changed setting also holds for deleted transcripts.
The store keeps the fields by position: add one only at the end of its class, with a default, and never reuse a tag.
Every text is redacted before it is stored, unless its type is `Id`.
"""

from datetime import datetime
from typing import Any, NewType

from msgspec import Raw, Struct, field

from harness_retro.transcripts.highlights import Highlights

# A name that the client made up for a record, a turn, a call or a session. Redaction would take many for secrets.
Id = NewType("Id", str)
NO_ID = Id("")
# A tool's arguments, which may be any JSON.
Input = dict[str, Any]
# A turn or a call has a `record` and a `request`: checksums that tell it from others of its id (see copies.py).
# With this as its request, its id is all that is known of it.
ANY_REQUEST = -1


class Note(Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Turn(Note, gc=False):
    """One response of the model, with its tokens."""

    id: Id
    at: datetime
    model: str
    # The client that wrote it logged a placeholder in place of the output tokens.
    is_rough: bool
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    record: int = 0
    request: int = ANY_REQUEST
    # How many messages the owner had sent before it.
    after_messages: int = 0
    # The part of `cache_write` that is kept for an hour, which costs more.
    hour_cache_write: int = 0
    is_fast: bool = False
    # The subagent that it belongs to.
    agent: str = ""
    # What the client attributed it to.
    skill: str = ""
    plugin: str = ""
    mcp_server: str = ""
    # Only if the model was called several times for it, so that the tokens above are sums: those of the first call.
    first_context: int = 0
    # Other models that it consulted. Their tokens count, but they are no turns.
    advisors: tuple["Turn", ...] = ()

    @property
    def context(self) -> int:
        """The tokens that it began with."""
        return self.first_context or self.input + self.cache_read + self.cache_write

    def take_largest(self, other: "Turn") -> None:
        """Each record of a turn repeats its usage, and the early ones fall short."""
        if other.input > self.input:
            self.input = other.input
        if other.output > self.output:
            self.output = other.output
        if other.cache_read > self.cache_read:
            self.cache_read = other.cache_read
        if other.cache_write > self.cache_write:
            self.cache_write = other.cache_write
        if other.hour_cache_write > self.hour_cache_write:
            self.hour_cache_write = other.hour_cache_write
        if other.is_fast:
            self.is_fast = True
        if other.first_context:
            self.first_context = other.first_context
        if other.advisors and len(other.advisors) >= len(self.advisors):
            self.advisors = other.advisors


class Call(Note, gc=False):
    """What is counted of every tool call. The log has the rest."""

    id: Id
    at: datetime
    tool: str
    # Absolute: the file that it names, or those that its shell command reads.
    paths: tuple[str, ...] = ()
    # The model that it asks a subagent to use.
    model: str = ""
    # The codegraph subcommands that its shell command runs.
    codegraph: tuple[str, ...] = ()
    record: int = 0
    request: int = ANY_REQUEST


class TurnSum(Note, gc=False):
    """Turns by one model, at one price."""

    model: str
    count: int
    # Those whose client logged a placeholder in place of the output tokens.
    rough: int
    input: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int = 0
    is_fast: bool = False
    # The largest of the sizes at which some model gets dearer that the context of each of these turns exceeded.
    context_above: int = 0
    # The day on which they were all taken. Filled in by a slice, since only that has a time zone.
    day: str = ""


class HookSum(Note, gc=False):
    """Runs of one hook's command on one event."""

    event: str
    command: str
    # The command in short.
    name: str
    count: int = 0
    failed: int = 0
    timed_out: int = 0
    milliseconds: int = 0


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
    """A file's turns, calls and hook runs added up, so that a slice need not unpack them one by one."""

    first: datetime
    last: datetime
    # A checksum of each turn's and call's id. Files with none in common hold no copies of each other's records.
    id_checksums: list[int]
    turns: list[TurnSum]
    calls: list[CallSum]
    start_turn: Turn | None
    hooks: list[HookSum] = []
    highlights: Highlights = field(default_factory=Highlights)


class FullCall(Note, gc=False):
    """A call with its input and all else that a hook is told."""

    id: Id
    at: datetime
    cwd: str
    tool: str = ""
    input: Input = {}
    branch: str = ""
    permission_mode: str = ""
    agent_id: str = ""
    # Hooks are known to have run before it.
    met_hooks: bool = False
    is_redacted: bool = False
    record: int = 0
    request: int = ANY_REQUEST
    # How many entries the file's story had when it was made.
    place: int = 0
    in_subagent: bool = False
    # The skill that its turn was attributed to.
    skill: str = ""
    # A long text of its input was cut. That is done only in the log.
    is_cut: bool = False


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

    id: Id
    at: datetime
    turn_number: int
    # The names of the `<tag>…</tag>` blocks that it opens with, and what follows them.
    tags: list[str]
    text: str
    # The slash command that those blocks name, and its first argument.
    command: str
    argument: str
    is_queued: bool = False
    # The record that it is a copy of, where a fork gave the copy a new id.
    original: Id = NO_ID


class Failure(Note, tag=4):
    """A tool result that is an error."""

    id: Id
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

    id: Id
    at: datetime
    command: str
    exit_code: int
    # A reader puts the whole output here. Scrubbing keeps one line of it: see error_lines.py.
    complaint: str = ""
    record: int = 0
    request: int = ANY_REQUEST


class SkillUse(Note, tag=6):
    id: Id
    at: datetime
    in_subagent: bool
    name: str
    argument: str
    record: int = 0
    request: int = ANY_REQUEST


class Compaction(Note, tag=7):
    id: Id
    at: datetime
    # As in a message.
    original: Id = NO_ID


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
    unanswered: dict[Id, FullCall] = {}
    # The current turn of the main agent. The number grows whenever the turn changes.
    turn: Id = NO_ID
    turn_number: int = 0
    # The number of the turn in which it last said something.
    reply_turn: Id = NO_ID
    # A turn or a compaction has been seen, so no later turn can give the start context.
    is_past_start: bool = False
    # The turn whose context is the session's start context, and the session that its record names.
    start_turn: Id = NO_ID
    start_session: Id = NO_ID
    # Whether the agent has said something, and made a call, since the last message.
    has_replied: bool = True
    has_acted: bool = True
    # How many messages the owner has sent between turns, and when the last.
    messages: int = 0
    last_message: datetime | None = None
    # A tool's result has come since the latest turn began.
    has_result: bool = False
    # The version of the client that wrote the latest turn.
    client: str = ""


class Notes(Note):
    state: ReadingState
    turns: list[Turn] = []
    calls: list[Call] = []
    # What the owner did and what went wrong, with the agent's words and calls around it, in the file's order.
    story: list[Entry] = []
    spans: list[Span] = []
    # None if there is no turn, call or hook run.
    tally: Tally | None = None
    # Set when they are packed. Release 0.1.0 did not set it, and stored an action's tool and subject as one text.
    has_subjects: bool = False
    # False if release 0.1.0 read the file, or its beginning. That release kept no log.
    is_logged: bool = False

    def followed_by(self, later: "Notes") -> "Notes":
        return Notes(
            later.state,
            self.turns + later.turns,
            self.calls + later.calls,
            self.story + later.story,
            self.spans + later.spans,
            is_logged=self.is_logged,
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
    is_logged: bool = False
