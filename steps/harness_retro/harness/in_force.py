"""The PreToolUse handlers and the permission rules that the client would apply, wherever they are defined.

The files of the setting `hooks.settings` are under test, so a fault in one is refused. A fault in any other file only
leaves that file out, and is told.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.text import counted
from harness_retro.harness.contents import Scope
from harness_retro.harness.disk import Disk, Folders
from harness_retro.harness.files import USER_FOLDER, Files
from harness_retro.harness.hooks import EVENT, Handler, SettingsFile, matcher_pattern, read_settings_file
from harness_retro.harness.library import Library
from harness_retro.harness.permissions import EFFECTS, Rule
from harness_retro.harness.plugins import installed_folders, read_plugins
from harness_retro.harness.registrations import Registration
from harness_retro.harness.settings import ClientSettings, read_settings
from harness_retro.harness.skills import read_shelf, shelves
from harness_retro.harness.structured import read_json_file
from harness_retro.redaction.contexts import names_a_secret
from harness_retro.repos.history import KnownHistory
from harness_retro.repos.identity import repository_at

LOCAL_SETTINGS = Path(".claude/settings.local.json")
_SHARED_SETTINGS = Path(".claude/settings.json")
_PLUGINS_NAMED = 3
_STRENGTH: tuple[Scope, ...] = ("user", "project", "local")


class Whereabouts(Struct, frozen=True):
    """The folders from which the client takes hooks."""

    harness: Path
    users: tuple[Path, ...]
    # The project, if it is on this machine and is no checkout of the harness.
    project: Path | None = None
    # Other checkouts of the harness. The harness stands in for them, but they may have files that git ignores.
    twins: tuple[Path, ...] = ()

    def in_harness(self, path: Path) -> Path | None:
        """Where the harness has the file that the path leads to, in it or in a twin."""
        real = Path(os.path.realpath(path))
        holders = [it for it in map(Path.resolve, (self.harness, *self.twins)) if real.is_relative_to(it)]
        return self.harness / real.relative_to(max(holders, key=lambda it: len(it.parts))) if holders else None


def whereabouts(harness: Path, project: str | None, users: tuple[Path, ...]) -> Whereabouts:
    ours, theirs = repository_at(str(harness)), repository_at(project or "")
    tops = [ours.main] if ours else []
    is_apart = bool(project and os.path.isabs(project) and os.path.isdir(project))
    if ours and theirs and ours.is_another_checkout_of(theirs):
        tops, is_apart = [theirs.top, *tops], False
    twins = (Path(top, harness.relative_to(ours.top)) for top in dict.fromkeys(tops) if ours and top != ours.top)
    is_apart = is_apart and Path(project or "").resolve() != harness.resolve()
    return Whereabouts(harness, users, Path(project) if project and is_apart else None, tuple(twins))


class InForce(Struct, frozen=True):
    handlers: list[Handler]
    rules: list[Rule]
    # The settings' `env`.
    variables: dict[str, str]
    # Some file has a `hooks` key or a handler. That is not the same as having handlers: they may all be turned off.
    has_hooks: bool
    # Every file that the above come from.
    files: list[Path]
    # The kinds of place that were not there to be read, or not wholly.
    absent: set[Scope]
    # The same in words, without the local settings, which most owners lack.
    left_out: list[str]


def read_in_force(where: Whereabouts, named: list[Path]) -> InForce:
    """`named` are the files of the setting `hooks.settings` that exist."""
    folders = Folders(where.project or where.harness, where.harness, where.users, where.harness / ".retro")
    files = Files(folders, Disk(), KnownHistory())
    found = read_settings(files)
    settings, unread = _settings_files(where, named, found, files)
    plugins = _with_named(found, named, files).plugins
    # No text of the library is kept, so none needs redacting.
    library = Library(files, redact=str)
    registered = [it for shelf in shelves(files) for it in read_shelf(library, shelf)]
    registered += read_plugins(library, plugins).hooks
    handlers = [handler for file in settings for handler in file.handlers]
    handlers += _further_handlers(registered, handlers, library)
    has_hooks = bool(handlers) or any(file.has_hooks for file in settings)
    is_disabled = next((file.disables_hooks for file in reversed(settings) if file.disables_hooks is not None), False)

    enabled = [plugin.name for plugin in plugins if plugin.enabled]
    lacking = [name for name in enabled if name not in installed_folders(files, [name])]
    scopes = {file.scope for file in settings}
    absent: set[Scope] = {scope for scope in ("user", "local") if scope not in scopes}
    # The user's settings are where most plugins are enabled.
    absent |= {"plugin"} if lacking or "user" in absent else set()
    left_out = [f"the user's settings ({USER_FOLDER}settings.json is not here)"] * (not found.has_users and not unread)
    listed = ", ".join(lacking[:_PLUGINS_NAMED]) + ", …" * (len(lacking) > _PLUGINS_NAMED)
    left_out += [f"{counted(len(lacking), 'plugin')} enabled but not installed here ({listed})"] * bool(lacking)
    left_out += [f"{name} (it cannot be read: {why})" for name, why in (_unread_hooks(files) | unread).items()]
    return InForce(
        handlers=[] if is_disabled else handlers,
        rules=[rule for file in settings for rule in _rules(file, where, files)],
        variables=_variables(settings, named),
        has_hooks=has_hooks,
        files=list(dict.fromkeys([*(file.path for file in settings), *(handler.source for handler in handlers)])),
        absent=absent,
        left_out=left_out,
    )


def _settings_files(
    where: Whereabouts, named: list[Path], found: ClientSettings, files: Files
) -> tuple[list[SettingsFile], dict[str, str]]:
    """The weakest first; and by name, why others could not be read."""
    others = {file.text.path: file.text.scope for file in found.files}
    # The client keeps the local settings in the main checkout, and applies them in its worktrees.
    local = next((it / LOCAL_SETTINGS for it in (where.harness, *where.twins) if (it / LOCAL_SETTINGS).is_file()), None)
    others |= {local: "local"} if local else {}
    # `hooks.settings` has the last word on the harness's shared settings.
    taken = {path.resolve() for path in (*named, where.harness / _SHARED_SETTINGS)}
    settings, unread = [read_settings_file(path, _scope_of(path, where)) for path in named], {}
    for path, scope in others.items():
        own = where.in_harness(path) or path
        if (real := own.resolve()) not in taken:
            taken.add(real)
            try:
                settings.insert(0, read_settings_file(own if own.is_file() else path, scope))
            except BadInputError as error:
                unread[files.name_of(path)] = str(error).removeprefix(f"{path}: ").partition(";")[0]
    return sorted(settings, key=lambda file: _STRENGTH.index(file.scope)), unread


def _scope_of(named: Path, where: Whereabouts) -> Scope:
    if named.name == LOCAL_SETTINGS.name:
        return "local"
    return "user" if named.parent in where.users and not where.in_harness(named) else "project"


def _with_named(found: ClientSettings, named: list[Path], files: Files) -> ClientSettings:
    """A harness that is installed as the user's folder enables plugins in a file that the client finds only there."""
    known = {file.text.path for file in found.files}
    further = (read_json_file(files, path, "project") for path in named if path not in known and files.holds(path))
    return ClientSettings([*found.files, *filter(None, further)], found.absent)


def _further_handlers(registered: list[Registration], earlier: list[Handler], library: Library) -> list[Handler]:
    """Those of plugins and front matter. A harness that is a plugin's source stands in for the installed copy."""
    own = {(handler.command, handler.args) for handler in earlier}
    handlers = (_handler(it, library) for it in registered if it.hook.event == EVENT and not it.hook.is_async)
    return [it for it in handlers if it and not (it.plugin_folder and (it.command, it.args) in own)]


def _handler(registration: Registration, library: Library) -> Handler | None:
    """None if its matcher is no regular expression, so that it matches nothing."""
    hook, written = registration.hook, registration.handler
    try:
        matcher = matcher_pattern(hook.matcher)
    except re.error:
        return None
    args = tuple(str(item.content or "") for item in written["args"].items) if written["args"] else None
    is_powershell = hook.type == "command" and args is None and written["shell"].text == "powershell"
    is_agents = bool(hook.only_in) and library.documents[library.files.disk.real(registration.source)].kind == "agent"
    return Handler(
        type="powershell" if is_powershell else hook.type,
        command=written["command"].text or hook.command,
        args=args,
        condition=hook.condition,
        matcher=matcher,
        timeout=hook.timeout or None,
        source=registration.source,
        scope=hook.scope,
        blocks_on_failure=written["onFailure"].text == "block",
        skill="" if is_agents else hook.only_in,
        agent=hook.only_in if is_agents else "",
        plugin_folder=registration.plugin_folder,
    )


def _unread_hooks(files: Files) -> dict[str, str]:
    """By name, the files that may define hooks and could not be read."""
    return {
        it.file: it.detail or it.why
        for it in files.unread.values()
        if it.file.endswith(".json") or "hooks" in it.detail
    }


def _rules(file: SettingsFile, where: Whereabouts, files: Files) -> Iterator[Rule]:
    own = where.in_harness(file.path) if file.scope != "user" else None
    name = own.relative_to(where.harness).as_posix() if own else files.name_of(file.path)
    for effect in EFFECTS:
        yield from (Rule(effect, written, name, file.scope == "user") for written in file.permissions.get(effect, ()))


def _variables(settings: list[SettingsFile], named: list[Path]) -> dict[str, str]:
    """Personal settings are where people keep their tokens, which no replay hands on."""
    return {
        name: value
        for file in settings
        for name, value in file.variables.items()
        if file.path in named or not names_a_secret(name)
    }
