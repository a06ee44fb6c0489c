"""The PreToolUse handlers in the client's settings files."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, read_json

_EVENT = "PreToolUse"
_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")
_KEYS = ("hooks", "matcher", "type", "command", "args", "if", "timeout")
_SHAPE = '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}}'


@dataclass(frozen=True)
class Handler:
    type: str
    command: str
    # With these, the command is started with no shell.
    args: tuple[str, ...] | None
    condition: str
    # The same handler under two matchers or in two files runs once.
    matcher: re.Pattern[str] = field(compare=False)
    timeout: float | None = field(compare=False)
    source: Path = field(compare=False)


@dataclass
class HookSettings:
    handlers: list[Handler] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


def settings_files(harness: Path, names: Iterable[str]) -> list[Path]:
    return [path for name in names if (path := harness / os.path.expanduser(name)).exists()]


def read_hook_settings(files: Iterable[Path]) -> HookSettings | None:
    """None if no file has a `hooks` key: the hooks are then somewhere that we were not told of."""
    settings, has_hooks, is_disabled = HookSettings(), False, False
    for path in files:
        data = _shaped(read_json(path), dict, path, "the file")
        _refuse_another_case(data, ["hooks", "env"], "key", path)
        has_hooks |= "hooks" in data
        is_disabled = data.get("disableAllHooks", is_disabled)
        settings.variables |= {
            name: str(value) for name, value in _shaped(data.get("env"), dict, path, "'env'").items()
        }
        settings.handlers += _handlers(_shaped(data.get("hooks"), dict, path, "'hooks'"), path)
    if is_disabled is True:
        settings.handlers.clear()
    return settings if has_hooks else None


def _handlers(events: Json, path: Path) -> Iterator[Handler]:
    _refuse_another_case(events, [_EVENT], "event", path)
    for entry in _shaped(events.get(_EVENT), list, path, f"'{_EVENT}'"):
        group = _shaped(entry, dict, path, f"an entry of '{_EVENT}'")
        _refuse_another_case(group, _KEYS, "key", path)
        matcher = _shaped(group.get("matcher"), str, path, "'matcher'")
        try:
            pattern = _matcher_pattern(matcher)
        except re.error as error:
            raise BadInputError(
                f"{path}: the matcher '{matcher}' is no regular expression ({error}); mend it."
            ) from None
        for item in _shaped(group.get("hooks", ""), list, path, f"the 'hooks' of a '{_EVENT}' entry"):
            handler = _shaped(item, dict, path, "a handler")
            # One that runs in the background has no say in the call.
            if not (handler.get("async") is True or handler.get("asyncRewake") is True):
                yield _handler(handler, pattern, path)


def _refuse_another_case(names: Iterable[str], known: Collection[str], what: str, path: Path) -> None:
    """The client would pass over it too, but then every false block would look mended."""
    by_lower_case = {name.lower(): name for name in known}
    for name in names:
        if name not in known and (meant := by_lower_case.get(name.strip().lower())):
            raise BadInputError(f"{path}: the client knows no {what} '{name}'; write {meant}.")


def refuse_miscased_tools(handlers: Iterable[Handler], tools: Collection[str]) -> None:
    """Of the tools in the corpus, because there is no list of all. `mcp__server__` stands for a server's tools."""
    names = {*tools, *(tool.rpartition("__")[0] + end for tool in tools if "__" in tool for end in ("", "__"))}
    for handler in handlers:
        for text in (handler.matcher.pattern, handler.condition.partition("(")[0]):
            words = re.findall(r"(?:^|(?<=[|(^:]))[\w-]+", text)
            # `Bash|bash` does no harm.
            _refuse_another_case(words, names.difference(words), "tool", handler.source)


def _matcher_pattern(matcher: str) -> re.Pattern[str]:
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


def _shaped(value: Any, shape: type, path: Path, what: str) -> Any:
    if value is not None and not isinstance(value, shape):
        wanted = "an object" if shape is dict else "a list" if shape is list else "text"
        raise BadInputError(f"{path}: {what} must be {wanted}; the shape is {_SHAPE}.")
    return value or shape()
