"""What the hub and an agent tell each other: the four kinds of command, the report on one, and trouble with Jira.

The fields are the JSON keys of the routes and of the queue's file. The agent checks them again in agent/params.py.
"""

import json
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from harness_retro.core.files import Json


class NewIssue(Struct, frozen=True):
    TYPE: ClassVar[str] = "ensure_issue"

    project: str
    issue_type: str
    # The issue is found again by this label, so it is never made twice.
    label: str
    summary: str
    description: str | UnsetType = UNSET
    duedate: str | UnsetType | None = UNSET

    def in_words(self) -> str:
        return f"create in {self.project}: {self.summary}"


class _Edit(Struct, frozen=True, kw_only=True):
    # Jira's key of the issue. It may not be known when the command is queued, so it is filled in at delivery.
    key: str | UnsetType | None = UNSET


class FieldChange(_Edit, frozen=True):
    """Only the fields that are set change. A due date of None clears Jira's, and labels are added."""

    TYPE: ClassVar[str] = "ensure_fields"

    summary: str | UnsetType = UNSET
    duedate: str | UnsetType | None = UNSET
    labels: list[str] | UnsetType = UNSET

    def in_words(self) -> str:
        fields = {"title": self.summary, "due date": self.duedate, "labels": self.labels}
        return "; ".join(f"set the {word}: {value or 'none'}" for word, value in fields.items() if value is not UNSET)


class Comment(_Edit, frozen=True):
    TYPE: ClassVar[str] = "ensure_comment"

    # The comment ends with this word, by which it is found again.
    marker: str
    text: str

    def in_words(self) -> str:
        return f"comment: {self.text}"


class StatusChange(_Edit, frozen=True):
    TYPE: ClassVar[str] = "ensure_status"

    status: str

    def in_words(self) -> str:
        return f"move to {self.status}"


Params = NewIssue | FieldChange | Comment | StatusChange
_KINDS: dict[str, type[Params]] = {
    NewIssue.TYPE: NewIssue,
    FieldChange.TYPE: FieldChange,
    Comment.TYPE: Comment,
    StatusChange.TYPE: StatusChange,
}


class Command(Struct, frozen=True):
    """As an agent gets it."""

    id: str
    type: str
    params: Params
    # From the agent's last Jira call to the start of this command.
    pause_seconds: float


class Report(Struct, frozen=True):
    # `uncertain`: Jira may have made the write, but the agent could not find out.
    status: Literal["done", "failed", "uncertain"]
    # Whatever the agent says. The hub reads only `key` in it.
    result: Json | None = None
    error: str | None = None
    jira_calls: int | None = None
    rate_limited: int | None = None


class Trouble(Struct, frozen=True):
    """Why an agent cannot get on with its command."""

    kind: Literal["sign_in", "unavailable", "rate_limit"]
    message: str = ""
    # Until it tries again, and so may be silent.
    wait_seconds: Annotated[float, Meta(ge=0, le=1e9)] = 0


def to_stored(record: Params | Report) -> str:
    return json.dumps(msgspec.to_builtins(record))


def params_from(command_type: str, stored: str) -> Params:
    return msgspec.convert(json.loads(stored), _KINDS[command_type])
