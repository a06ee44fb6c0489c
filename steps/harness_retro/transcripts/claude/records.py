"""The fields of the client's records that we use. The rest of a line is checked as JSON and skipped."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from harness_retro.transcripts.notes import NO_ID, Id

Milliseconds = Annotated[float, Meta(ge=0, le=10**12)]
Tokens = Annotated[int, Meta(ge=0, le=10**12)]


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: Id = NO_ID
    name: str = ""
    input: dict[str, Any] | None = None
    tool_use_id: Id = NO_ID
    is_error: bool | None = None
    # A tool's output, which is decoded only if it is an error or a shell's.
    content: Raw = Raw(b'""')


Content = str | list[Block]


class CacheCreation(Struct, frozen=True, gc=False):
    ephemeral_1h_input_tokens: Tokens = 0


class Iteration(Struct, frozen=True, gc=False):
    """One call of a model within a response."""

    type: str = ""
    model: str | None = None
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_creation: CacheCreation | None = None


class Usage(Iteration, frozen=True, gc=False):
    """The sums over a response's iterations of the type `message`."""

    iterations: list[Iteration] | None = None
    speed: str | None = None


class Body(Struct, gc=False):
    id: Id = NO_ID
    model: str = ""
    content: Content = ""
    usage: Usage = Usage()


class Origin(Struct, rename="camel", gc=False):
    kind: str = ""
    session_id: Id = NO_ID
    message_uuid: Id = NO_ID


class Authored(Struct, rename="camel", gc=False):
    """The fields that tell a message which the client generated from one which the owner typed."""

    is_meta: bool | None = None
    plan_content: Any = None
    prompt_source: str = ""
    origin: Origin | None = None

    @property
    def is_generated(self) -> bool:
        by_another = self.origin is not None and self.origin.kind not in ("", "human")
        return bool(self.is_meta or self.plan_content or self.prompt_source == "system" or by_another)


class BlockingError(Struct, rename="camel", gc=False):
    blocking_error: str = ""
    command: str = ""


class Attachment(Authored, gc=False):
    type: str = ""
    command_mode: str | None = None
    prompt: Content = ""
    # Of a hook's run.
    hook_event: str = ""
    hook_name: str = ""
    tool_use_id: Id = field(default=NO_ID, name="toolUseID")
    command: str = ""
    duration_ms: Milliseconds | None = None
    timed_out: bool | None = None
    stderr: str = ""
    blocking_error: BlockingError | str | None = None
    # Of what was loaded. The shape of `content` depends on the type.
    content: Raw = Raw(b'""')
    path: str = ""
    names: list[str] | None = None
    added_types: list[str] | None = None
    added_names: list[str] | None = None
    added_lines: list[str] | None = None
    added_blocks: list[str] | None = None

    @property
    def is_typed(self) -> bool:
        """Whether a queued command is a prompt that the owner typed while the agent was working."""
        return self.command_mode in ("prompt", None) and not self.is_generated


class Exchange(Authored, gc=False):
    """A record, or the record of a subagent that a progress record carries."""

    type: str = ""
    subtype: str = ""
    uuid: Id = NO_ID
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    session_id: Id = NO_ID
    forked_from: Origin | None = None
    request_id: str | None = None
    version: str = ""
    git_branch: str | None = None
    agent_id: str = ""
    message: Body | None = None
    attachment: Attachment | None = None
    is_compact_summary: bool | None = None
    tool_denial_kind: str = ""
    user_feedback: str = ""
    interrupted_by_shutdown: bool | None = None
    # Decoded only for a call that launched a subagent.
    tool_use_result: Raw = Raw(b"{}")
    attribution_skill: str | None = None
    attribution_plugin: str | None = None
    attribution_mcp_server: str | None = None

    @property
    def original(self) -> Id:
        """The uuid of the record that a fork copied this one from."""
        return self.forked_from.message_uuid if self.forked_from else NO_ID


class LaunchResult(Struct, rename="camel", gc=False):
    agent_id: str = ""
    agent_type: str = ""
    resolved_model: str = ""


class HookInfo(Struct, rename="camel", gc=False):
    command: str = ""
    duration_ms: Milliseconds | None = None


class Progress(Struct, rename="camel", gc=False):
    type: str = ""
    hook_event: str = ""
    command: str = ""
    agent_id: str = ""
    message: Exchange | str | None = None


class Record(Exchange, gc=False):
    cwd: str = ""
    permission_mode: str = ""
    is_sidechain: bool | None = None
    tool_use_id: Id = field(default=NO_ID, name="toolUseID")
    data: Progress | None = None
    team_name: str | None = None
    agent_name: str | None = None
    # Of a summary of the Stop hooks.
    hook_infos: list[HookInfo] | None = None
    hook_errors: list[str] | None = None
    hook_label: str | None = None


def text_of(content: Content) -> str:
    return content if isinstance(content, str) else "\n".join([it.text for it in content if it.type == "text"])
