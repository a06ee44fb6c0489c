"""The PreToolUse handlers in the client's settings files, and what the client gives them."""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_json
from harness_retro.harness.contents import Scope

EVENT = "PreToolUse"
_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")
_KEYS = ("hooks", "matcher", "type", "command", "args", "if", "timeout", "onFailure")
_SHAPE = '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}'


class Handler(Struct, frozen=True):
    type: str
    # For a handler of another type, its address, its prompt or its tool.
    command: str
    # With these, the command is started with no shell.
    args: tuple[str, ...] | None
    # Its `if`: a permission rule, or empty.
    condition: str
    matcher: re.Pattern[str]
    timeout: float | None
    # The file that has it.
    source: Path
    scope: Scope = "project"
    blocks_on_failure: bool = False
    # The skill or the agent whose front matter has it.
    skill: str = ""
    agent: str = ""
    # Of the installed plugin that brings it.
    plugin_folder: Path | None = None

    @property
    def line(self) -> str:
        return " ".join([self.command, *(self.args or ())])

    @property
    def identity(self) -> Hashable:
        """Handlers with the same identity run once, even if they stand under two matchers or in two files."""
        plugin = self.plugin_folder or (self.source if "CLAUDE_PLUGIN_ROOT" in self.line else None)
        return self.type, self.command, self.args, self.condition, plugin


class SettingsFile(Struct, frozen=True):
    path: Path
    scope: Scope
    has_hooks: bool
    handlers: list[Handler]
    # Its `disableAllHooks`; None if it does not say.
    disables_hooks: bool | None
    # Its `env`.
    variables: dict[str, str]
    # By their effect, such as `deny`.
    permissions: dict[str, list[str]]


class HookInput(Struct, frozen=True, kw_only=True):
    """What a handler reads on stdin, in the client's order."""

    session_id: str
    prompt_id: str
    transcript_path: str
    cwd: str
    permission_mode: str
    # Only for a subagent's call.
    agent_id: str | UnsetType = UNSET
    agent_type: str | UnsetType = UNSET
    hook_event_name: str = EVENT
    tool_name: str
    tool_input: Json
    tool_use_id: str


def settings_files(harness: Path, names: Iterable[str]) -> list[Path]:
    return [path for name in names if (path := harness / os.path.expanduser(name)).exists()]


def read_settings_file(path: Path, scope: Scope) -> SettingsFile:
    data = _shaped(read_json(path), dict, path, "the file")
    _refuse_another_case(data, ["hooks", "env", "permissions"], "key", path)
    variables = _shaped(data.get("env"), dict, path, "'env'")
    lists = permissions.items() if isinstance(permissions := data.get("permissions"), dict) else ()
    return SettingsFile(
        path=path,
        scope=scope,
        has_hooks="hooks" in data,
        handlers=list(_handlers(data.get("hooks"), path, scope)),
        disables_hooks=data["disableAllHooks"] is True if "disableAllHooks" in data else None,
        variables={name: str(value) for name, value in variables.items()},
        permissions={key: [it for it in rules if isinstance(it, str)] for key, rules in lists if type(rules) is list},
    )


def _handlers(written: object, path: Path, scope: Scope) -> Iterator[Handler]:
    events = _shaped(written, dict, path, "'hooks'")
    _refuse_another_case(events, [EVENT], "event", path)
    for entry in _shaped(events.get(EVENT), list, path, f"'{EVENT}'"):
        group = _shaped(entry, dict, path, f"an entry of '{EVENT}'")
        _refuse_another_case(group, _KEYS, "key", path)
        matcher = _shaped(group.get("matcher"), str, path, "'matcher'")
        try:
            pattern = matcher_pattern(matcher)
        except re.error as error:
            raise BadInputError(
                f"{path}: the matcher '{matcher}' is no regular expression ({error}); mend it."
            ) from None
        for item in _shaped(group.get("hooks", ""), list, path, f"the 'hooks' of a '{EVENT}' entry"):
            handler = _shaped(item, dict, path, "a handler")
            # One that runs in the background cannot block the call.
            if not (handler.get("async") is True or handler.get("asyncRewake") is True):
                yield _handler(handler, pattern, path, scope)


def _refuse_another_case(names: Iterable[str], known: Collection[str], what: str, path: Path) -> None:
    """The client ignores a name in the wrong letter case. If a replay did too, every false block would look fixed."""
    by_lower_case = {name.lower(): name for name in known}
    for name in names:
        if name not in known and (meant := by_lower_case.get(name.strip().lower())):
            raise BadInputError(f"{path}: the client knows no {what} '{name}'; write {meant}.")


def refuse_miscased_tools(handlers: Iterable[Handler], tools: Collection[str]) -> None:
    """Only `tools` are known, because the client has no list of all. `mcp__server__` stands for a server's tools."""
    names = {*tools, *(tool.rpartition("__")[0] + end for tool in tools if "__" in tool for end in ("", "__"))}
    for handler in handlers:
        for text in (handler.matcher.pattern, handler.condition.partition("(")[0]):
            words = re.findall(r"(?:^|(?<=[|(^:]))[\w-]+", text)
            # `Bash|bash` does no harm.
            _refuse_another_case(words, names.difference(words), "tool", handler.source)


def matcher_pattern(matcher: str) -> re.Pattern[str]:
    if matcher.strip() in ("", "*"):
        return re.compile("")
    if re.fullmatch(r"[A-Za-z0-9_ ,|-]+", matcher):
        return re.compile(rf"^(?:{'|'.join(name.strip() for name in re.split('[,|]', matcher))})$")
    # JavaScript's named groups are the one common thing that Python spells differently.
    return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher))


def _handler(data: Json, matcher: re.Pattern[str], path: Path, scope: Scope) -> Handler:
    kind, command, condition = (_shaped(data.get(key), str, path, f"'{key}'") for key in ("type", "command", "if"))
    _refuse_another_case(data, _KEYS, "key", path)
    _refuse_another_case([kind], _TYPES, "handler type", path)
    timeout, args, on_failure = data.get("timeout"), data.get("args"), data.get("onFailure")
    if on_failure not in (None, "continue", "block"):
        raise BadInputError(f"{path}: an 'onFailure' is {on_failure!r}; write continue or block.")
    if not kind or (kind == "command" and not command.strip()):
        raise BadInputError(f"{path}: a handler lacks its 'type' or 'command'; the shape is {_SHAPE}.")
    if timeout is not None and not (type(timeout) in (int, float) and timeout > 0):
        raise BadInputError(f"{path}: a 'timeout' is {timeout!r}; write a number of seconds.")
    if args is not None:
        args = tuple(_shaped(word, str, path, "an item of 'args'") for word in _shaped(args, list, path, "'args'"))
    elif kind == "command" and data.get("shell") == "powershell":
        kind = "powershell"
    command = command or str(data.get("url") or data.get("prompt") or data.get("tool") or "")
    return Handler(kind, command, args, condition.strip(), matcher, timeout, path, scope, on_failure == "block")


def _shaped(value: object, shape: type, path: Path, what: str) -> Any:
    """The value if it has that type, an empty one for null, and otherwise an error that shows the right shape."""
    if value is not None and not isinstance(value, shape):
        wanted = "an object" if shape is dict else "a list" if shape is list else "text"
        raise BadInputError(f"{path}: {what} must be {wanted}; the shape is {_SHAPE}.")
    return value or shape()
