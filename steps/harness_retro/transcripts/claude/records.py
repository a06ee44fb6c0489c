"""The fields of the client's records that we use. The rest of a line is checked as JSON and skipped."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

Tokens = Annotated[int, Meta(ge=0, le=10**12)]


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    # A tool's output, which is decoded only if it is an error.
    content: Raw = Raw(b'""')


Content = str | list[Block]


class Usage(Struct, frozen=True, gc=False):
    """The fields are in the order of `notes.Turn`'s, and are passed on by position."""

    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0


class Body(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: Content = ""
    usage: Usage = Usage()


class Origin(Struct, rename="camel", gc=False):
    kind: str = ""
    session_id: str = ""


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


class Attachment(Authored, gc=False):
    type: str = ""
    command_mode: str | None = None
    prompt: Content = ""

    @property
    def is_typed(self) -> bool:
        """Whether a queued command is a prompt that the owner typed while the agent was working."""
        return self.command_mode in ("prompt", None) and not self.is_generated


class Exchange(Authored, gc=False):
    """A record, or the record of a subagent that a progress record carries."""

    type: str = ""
    subtype: str = ""
    uuid: str = ""
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    session_id: str = ""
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


class Progress(Struct, rename="camel", gc=False):
    type: str = ""
    hook_event: str = ""
    agent_id: str = ""
    message: Exchange | str | None = None


class Record(Exchange, gc=False):
    cwd: str = ""
    permission_mode: str = ""
    is_sidechain: bool | None = None
    tool_use_id: str = field(default="", name="toolUseID")
    data: Progress | None = None


def text_of(content: Content) -> str:
    return content if isinstance(content, str) else "\n".join([it.text for it in content if it.type == "text"])
