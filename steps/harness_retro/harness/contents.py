"""What a harness consists of, as the step `harness` hands it on. Every text in it is redacted."""

from typing import Literal

from msgspec import Struct

# Whose it is: the repository's, this checkout's alone, the user's for all projects, or a plugin's.
Scope = Literal["project", "local", "user", "plugin"]
# When the client gives a document to the agent: in every session, when it touches certain files, or when it is called.
Loading = Literal["at-start", "on-path", "on-call", "never"]


class Place(Struct, frozen=True, omit_defaults=True):
    # With `/`, from the repository's root. A file in the user's own folder begins with `~/.claude/`.
    file: str
    # From 1. With 0, the whole file is meant.
    line: int = 0
    # The moment of the commit that brought the line in, as events write a moment. None if git does not know it.
    since: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Document(Struct, frozen=True, omit_defaults=True):
    """A text that is written for the agent."""

    place: Place
    kind: Literal["instructions", "skill", "command", "agent"]
    scope: Scope
    loading: Loading
    lines: list[str]
    # For each line, as in a place.
    dates: list[str | None]
    # What a skill or a command is typed as, without the slash; an agent's type.
    name: str = ""
    description: str = ""
    # The model that an agent's or a skill's front matter sets. Empty also for `inherit`.
    model: str = ""

    def place_of(self, line: int) -> Place:
        return Place(self.place.file, line, self.dates[line - 1])


class Hook(Struct, frozen=True, omit_defaults=True):
    """One handler, under one event and matcher."""

    # The line of its command.
    place: Place
    scope: Scope
    event: str
    matcher: str
    # For a handler of another type, its address or its prompt.
    command: str
    timeout: float | None = None
    is_async: bool = False


class Permission(Struct, frozen=True):
    place: Place
    scope: Scope
    effect: Literal["allow", "ask", "deny"]
    # Such as `Bash(git push *)`.
    rule: str


class McpServer(Struct, frozen=True):
    place: Place
    scope: Scope
    name: str


class Unread(Struct, frozen=True, omit_defaults=True):
    """A file that is missing or broken."""

    file: str
    why: Literal["missing", "unreadable", "broken"]
    # What the system or the parser said, or which line imports it.
    detail: str = ""


class Harness(Struct, frozen=True):
    documents: list[Document] = []
    hooks: list[Hook] = []
    permissions: list[Permission] = []
    servers: list[McpServer] = []
    unread: list[Unread] = []
