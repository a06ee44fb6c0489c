"""What is known about a session: from its hook, from its redelegated run, and from earlier cycles.

The names of the fields are stored in files, so they must stay.
"""

from enum import Enum
from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct, field

SCHEMA = 1
Epoch = Annotated[float, Meta(ge=0, lt=1e11)]


class Failure(Struct, frozen=True):
    at: Epoch
    # The client's code, such as `rate_limit`.
    error: str
    # A retry cannot mend a `fatal` one.
    kind: Literal["fatal", "limit", "passing"]
    # When a limit ends; 0 if the client did not say.
    resets_at: Epoch
    # The family of models that a limit is on, such as `opus`; empty if it is on the whole account.
    family: str = ""


class Process(Struct, frozen=True):
    pid: Annotated[int, Meta(gt=0, lt=1 << 31)]
    # See `start_mark` in heartbeat.py.
    mark: str
    seen_at: Epoch


class Beat(Struct, frozen=True):
    """`<session>.beat`, written by the hook."""

    # The last sign of life. A notification or the session's end does not count as one.
    at: Epoch
    turn: Literal["idle", "working", "finished", "failed"]
    folder: str
    # The client processes that have run this session, the latest last.
    processes: tuple[Process, ...]
    transcript: str = ""
    claude_dir: str = ""
    # The agent that waits for the owner's answer, if any.
    asker: str = ""
    # When a tool call or a turn last ended well, which counts as progress.
    worked_at: Epoch = 0
    failure: Failure | None = None
    ended_at: Epoch = 0
    # The owner ended the session on purpose.
    has_left: bool = False
    # The last subagent that asked the owner and has not gone on since. It may also have ended.
    asking_subagent: str = ""
    # The main agent's calls that launched a subagent and have not returned.
    open_launches: int = 0
    # What will wake a session whose turn is finished. Agents end by themselves; a command or a schedule may never.
    awaits: Literal["", "agents", "commands"] = ""
    # The client has stopped waiting for a usage limit, and will not go on by itself.
    has_given_up: bool = False
    # The model that it started with, if the client said.
    model: str = ""
    # Set for a background session, and for any session that one of those starts.
    job_dir: str = ""


# The hook cannot afford to import msgspec, so it handles the three records above as dicts of these shapes.


class FailureFields(TypedDict):
    at: float
    error: str
    kind: str
    resets_at: float
    family: str


class ProcessFields(TypedDict):
    pid: int
    mark: str
    seen_at: float


class BeatFields(TypedDict, total=False):
    schema: int
    at: float
    turn: str
    folder: str
    processes: list[ProcessFields]
    transcript: str
    claude_dir: str
    asker: str
    worked_at: float
    failure: FailureFields | None
    ended_at: float
    has_left: bool
    asking_subagent: str
    open_launches: int
    awaits: str
    has_given_up: bool
    model: str
    job_dir: str


class HookEvent(TypedDict, total=False):
    """What the hook reads of the client's event. A value is an `object` where the hook must not trust its type."""

    session_id: object
    hook_event_name: str
    cwd: object
    transcript_path: object
    agent_id: object
    tool_name: object
    tool_response: object
    notification_type: object
    source: object
    reason: object
    model: object
    background_tasks: object
    session_crons: object
    error: object
    error_details: object
    last_assistant_message: object
    # Added by the hook: from the three fields above, and from its environment.
    failure: FailureFields | None
    job_dir: str


class Run(Struct, frozen=True):
    """`<session>.run`, written by the supervisor before the command starts, and again when it has ended."""

    started_at: Epoch
    # Counted from the last progress.
    attempt: int
    why: str
    # The heartbeat's `at` and `worked_at` at the start. While they are unchanged, this run has not beaten or worked.
    beat_at: Epoch
    worked_at: Epoch
    ended_at: Epoch = 0
    exit_code: int | None = None
    # Why the command could not be started.
    fault: str = ""
    schema: int = SCHEMA


class Backoff(Struct, frozen=True):
    """`<session>.backoff`: when the session was last started, and until when it must not be started again."""

    redelegated_at: int = 0
    ends_at: int = 0


class Life(Enum):
    ALIVE, GONE, UNKNOWN = "alive", "gone", "unknown"


class Seen(Struct, frozen=True):
    """A session as a cycle finds it."""

    session: str
    # None if it cannot be read.
    beat: Beat | None
    life: Life = Life.UNKNOWN
    run: Run | None = None
    backoff: Backoff = Backoff()
    # What is wrong with its files.
    faults: tuple[str, ...] = ()
    # Its folder is in `watchdog.folders`.
    is_opted_in: bool = False
    has_folder: bool = False
    was_interrupted: bool = False
    # The client's own supervisor runs it, and whether its owner has stopped it there.
    is_background: bool = False
    was_stopped: bool = False
    # Empty if unknown.
    model: str = ""


class SessionMemo(Struct, frozen=True):
    """What earlier cycles have noted about a session."""

    # When the last run that is in the history started.
    run_at: float = 0
    # When a cycle last saw its process alive and in a turn.
    alive_at: float = 0
    # The id of the current stall, and the topics that have been reported for it.
    stall: str = ""
    told: frozenset[str] = frozenset()
    # The faults of its files that have been reported.
    faults: tuple[str, ...] = ()
    # Why and since when it is left to the owner; empty if it is not.
    escalation: str = ""
    escalated_at: float = 0
    # When the owner was last told that it needs them.
    reported_at: float = 0
    # The end of the last limit or backoff that kept it from starting.
    held_until: float = 0
    # At the last `watchdog reset`: the stall's id, and the start of the run whose attempts no longer count.
    reset_stall: str = ""
    reset_run: float = 0


class CycleMemo(Struct, frozen=True):
    """What earlier cycles have noted about the machine and the account."""

    cycle_at: float = 0
    # The last cycle's time on the steady clock, which stands still in sleep and never jumps.
    steady_at: float = 0
    was_on_time: bool = True
    # When the last grace period began.
    woke_at: float = 0
    # When the account's usage limit resets.
    limit_ends: float = 0
    # The owner has said that limits met before this time are over.
    lifted_at: float = 0
    # When the limit on each family of models resets.
    family_limits: dict[str, float] = field(default_factory=dict)
