"""The PreToolUse handlers in the client's settings files, and what the client gives them."""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_json

_EVENT = "PreToolUse"
_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")
_KEYS = ("hooks", "matcher", "type", "command", "args", "if", "timeout")
_SHAPE = '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}'


class Handler(Struct, frozen=True):
    type: str
    command: str
    # With these, the command is started with no shell.
    args: tuple[str, ...] | None
    # Its `if`: a permission rule, or empty.
    condition: str
    matcher: re.Pattern[str]
    timeout: float | None
    # The settings file that has it.
    source: Path

    @property
    def identity(self) -> Hashable:
        """Handlers with the same identity run once, even if they stand under two matchers or in two files."""
        return self.type, self.command, self.args, self.condition


class ClientHooks(Struct, frozen=True):
    handlers: list[Handler] = field(default_factory=list)
    # The settings' `env`.
    variables: dict[str, str] = field(default_factory=dict)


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
    hook_event_name: str = _EVENT
    tool_name: str
    tool_input: Json
    tool_use_id: str


def settings_files(harness: Path, names: Iterable[str]) -> list[Path]:
    return [path for name in names if (path := harness / os.path.expanduser(name)).exists()]


def read_client_hooks(files: Iterable[Path]) -> ClientHooks | None:
    """None if no file has a `hooks` key, which is not the same as no hooks: they may be in a file that is not named."""
    hooks, has_hooks, is_disabled = ClientHooks(), False, False
    for path in files:
        data = _shaped(read_json(path), dict, path, "the file")
        _refuse_another_case(data, ["hooks", "env"], "key", path)
        has_hooks |= "hooks" in data
        is_disabled = data.get("disableAllHooks", is_disabled)
        variables = _shaped(data.get("env"), dict, path, "'env'")
        hooks.variables.update((name, str(value)) for name, value in variables.items())
        hooks.handlers.extend(_handlers(data.get("hooks"), path))
    if is_disabled is True:
        hooks.handlers.clear()
    return hooks if has_hooks else None


def _handlers(written: object, path: Path) -> Iterator[Handler]:
    events = _shaped(written, dict, path, "'hooks'")
    _refuse_another_case(events, [_EVENT], "event", path)
    for entry in _shaped(events.get(_EVENT), list, path, f"'{_EVENT}'"):
        group = _shaped(entry, dict, path, f"an entry of '{_EVENT}'")
        _refuse_another_case(group, _KEYS, "key", path)
        matcher = _shaped(group.get("matcher"), str, path, "'matcher'")
        try:
            pattern = matcher_pattern(matcher)
        except re.error as error:
            raise BadInputError(
                f"{path}: the matcher '{matcher}' is no regular expression ({error}); mend it."
            ) from None
        for item in _shaped(group.get("hooks", ""), list, path, f"the 'hooks' of a '{_EVENT}' entry"):
            handler = _shaped(item, dict, path, "a handler")
            # One that runs in the background cannot block the call.
            if not (handler.get("async") is True or handler.get("asyncRewake") is True):
                yield _handler(handler, pattern, path)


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


def _handler(data: Json, matcher: re.Pattern[str], path: Path) -> Handler:
    kind, command, condition = (_shaped(data.get(key), str, path, f"'{key}'") for key in ("type", "command", "if"))
    _refuse_another_case(data, _KEYS, "key", path)
    _refuse_another_case([kind], _TYPES, "handler type", path)
    timeout, args = data.get("timeout"), data.get("args")
    if not kind or (kind == "command" and not command.strip()):
        raise BadInputError(f"{path}: a handler lacks its 'type' or 'command'; the shape is {_SHAPE}.")
    if timeout is not None and not (type(timeout) in (int, float) and timeout > 0):
        raise BadInputError(f"{path}: a 'timeout' is {timeout!r}; write a number of seconds.")
    if args is not None:
        args = tuple(_shaped(word, str, path, "an item of 'args'") for word in _shaped(args, list, path, "'args'"))
    elif kind == "command" and data.get("shell") == "powershell":
        kind = "powershell"
    return Handler(kind, command, args, condition.strip(), matcher, timeout, path)


def _shaped(value: object, shape: type, path: Path, what: str) -> Any:
    """The value if it has that type, an empty one for null, and otherwise an error that shows the right shape."""
    if value is not None and not isinstance(value, shape):
        wanted = "an object" if shape is dict else "a list" if shape is list else "text"
        raise BadInputError(f"{path}: {what} must be {wanted}; the shape is {_SHAPE}.")
    return value or shape()
