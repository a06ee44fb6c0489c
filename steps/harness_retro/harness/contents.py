"""What a harness consists of, as the step `harness` hands it on. Every text in it is redacted."""

from typing import Literal

from msgspec import Struct

# Whose it is: the repository's, this checkout's alone, the user's for all projects, or a plugin's.
Scope = Literal["project", "local", "user", "plugin"]
# When the client gives a document to the agent: in every session, when it touches certain files, or when it is called.
Loading = Literal["at-start", "on-path", "on-call", "never"]
HookifyFault = Literal["misnamed", "misplaced", "no-pattern", "bad-pattern", "plugin-disabled", "plugin-not-enabled"]


class Place(Struct, frozen=True, omit_defaults=True):
    # With `/`, from the repository's root. A file in the user's own folder begins with `~/.claude/`.
    file: str
    # From 1. With 0, the whole file is meant, and `since` is that of its oldest line.
    line: int = 0
    # The moment of the commit that brought the line in, as events write a moment. None if git does not know it.
    since: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class DatedText(Struct, frozen=True):
    place: Place
    lines: list[str]
    # For each line, as in a place.
    dates: list[str | None]

    def place_of(self, line: int) -> Place:
        return Place(self.place.file, line, self.dates[line - 1])


class Document(DatedText, frozen=True, omit_defaults=True):
    """A text that is written for the agent."""

    kind: Literal["instructions", "skill", "command", "agent"]
    scope: Scope
    loading: Loading
    # What a skill or a command is typed as, without the slash; an agent's type.
    name: str = ""
    description: str = ""
    # The model that an agent's or a skill's front matter sets. Empty also for `inherit`.
    model: str = ""
    is_model_invocable: bool = True
    is_user_invocable: bool = True
    # The globs of the files that make it load, if it is loaded `on-path`.
    paths: list[str] = []
    # The line whose `@` brings it in.
    imported_at: Place | None = None
    # Clients before this version never load it. So it is with an AGENTS.md that no CLAUDE.md imports.
    least_client: str = ""


class Script(DatedText, frozen=True):
    """A file that a hook runs."""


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
    type: str = "command"
    # Its `if`: a permission rule that narrows the matcher.
    condition: str = ""
    # The file that it runs, as a place names it. Empty if it runs none that is here or that git knows.
    script: str = ""
    # The skill or agent whose front matter has it. It runs only while that one is at work.
    only_in: str = ""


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


class Plugin(Struct, frozen=True):
    """An entry of `enabledPlugins`, from the settings file that has the last word on it."""

    place: Place
    # Such as `hookify@claude-plugins-official`.
    name: str
    enabled: bool


class HookifyRule(Struct, frozen=True, omit_defaults=True):
    """A file for the plugin hookify, which makes a hook of it."""

    place: Place
    name: str
    enabled: bool
    event: str
    action: str
    # Its `pattern`, or else that of its first condition that is a regular expression.
    pattern: str
    lines: list[str]
    # Each is a field of the call, an operator such as `not_contains`, and a pattern. All must hold.
    conditions: list[tuple[str, str, str]] = []
    # For each line, as in a place.
    dates: list[str | None] = []
    # Why it has no effect. `plugin-not-enabled` is said only if the user's settings were there to be read.
    fault: HookifyFault | None = None


class DeadReference(Struct, frozen=True, omit_defaults=True):
    """A line of a loaded document names something that does not exist."""

    place: Place
    kind: Literal["path", "task", "skill", "agent"]
    name: str
    # What the task is run with, such as `mise run`.
    runner: str = ""
    # The moment of the commit that removed it, if git knows.
    gone: str | None = None
    # Its likely successor.
    instead: str = ""


class Unloaded(Struct, frozen=True, omit_defaults=True):
    """A document that was written to be loaded, and that the client never loads."""

    place: Place
    why: Literal["not-imported", "outside-skills-folder", "misnamed", "paths-match-nothing", "no-description"]
    # A line of other instructions that speaks of it.
    mentioned_at: Place | None = None
    name: str = ""
    # The path at which the client would load it.
    instead: str = ""
    # The owner's machine may load it all the same: by a git-ignored link, or on a disk that ignores letter case.
    is_in_doubt: bool = False


class HookFault(Struct, frozen=True, omit_defaults=True):
    hook: Hook
    why: Literal["never-matches", "unknown-event", "twice", "script-missing"]
    # With `twice`, the other registration.
    other: Place | None = None
    # The matcher, the event or the script that would work.
    instead: str = ""


class Unread(Struct, frozen=True, omit_defaults=True):
    """A file that is missing or broken, or that we keep out of."""

    file: str
    why: Literal["missing", "unreadable", "broken", "not-utf8", "too-large", "outside", "private"]
    # What the system or the parser said, or which line imports it.
    detail: str = ""
    # Where it is broken, if that is known.
    line: int = 0


class Harness(Struct, frozen=True):
    documents: list[Document] = []
    hooks: list[Hook] = []
    permissions: list[Permission] = []
    servers: list[McpServer] = []
    unread: list[Unread] = []
    plugins: list[Plugin] = []
    hook_scripts: list[Script] = []
    # The files in `.claude/hooks/`, if the project's settings, which would register them, are not here.
    unaccounted_scripts: list[Place] = []
    hookify_rules: list[HookifyRule] = []
    # The user's, local and git-ignored settings files that are not here. A hook may be defined in one of them.
    absent_settings: list[str] = []
    dead_references: list[DeadReference] = []
    unloaded: list[Unloaded] = []
    hook_faults: list[HookFault] = []
