"""What a replay takes from the harness: today's handlers, their scripts and the files that those use."""

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.step import Step
from harness_retro.harness.hooks import ClientHooks, read_client_hooks, settings_files

if TYPE_CHECKING:
    from harness_retro.hooks.replay.kit import Kit
    from harness_retro.hooks.replay.scripts import Scripts


class HookSettings(Struct, frozen=True):
    """The `hooks` group of pipeline.yaml, which explains each."""

    settings: list[str]
    files: list[str]
    timeout: int


class HarnessHooks(Struct, frozen=True):
    client: ClientHooks
    # By the handler's identity.
    scripts: "dict[Hashable, Scripts]"
    kit: "Kit"
    # For a handler that sets none.
    timeout: int


def hook_files(step: Step) -> list[Path]:
    """The files whose change makes a replay stale. The engine asks for them on every run."""
    settings = step.settings.get("hooks", HookSettings)
    files = settings_files(step.harness, settings.settings)
    if not step.paths["corpus"].exists() or (hooks := read_hooks(step.harness, settings)) is None:
        return files
    return files + hooks.kit.files_used(path for scripts in hooks.scripts.values() for path in scripts.outside)


def read_hooks(harness: Path, settings: HookSettings) -> HarnessHooks | None:
    """None where the harness has no hook settings."""
    client = read_client_hooks(settings_files(harness, settings.settings))
    if client is None:
        return None
    # Imported only now, because they load the shell parser.
    from harness_retro.hooks.replay.kit import Kit
    from harness_retro.hooks.replay.scripts import find_scripts

    for pattern in settings.files:
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts or not any(harness.glob(_for_pathlib(pattern))):
            raise BadInputError(f"the setting hooks.files has '{pattern}', which is nothing in {harness}; correct it.")
    handlers = {handler.identity: handler for handler in client.handlers if handler.type == "command"}
    scripts = {identity: find_scripts(handler, harness) for identity, handler in handlers.items()}
    found = [script for its_scripts in scripts.values() for script in its_scripts.found]
    commands = [" ".join([handler.command, *(handler.args or ())]) for handler in handlers.values()]
    kit = Kit(harness, found, [*commands, *client.variables.values()], map(_for_pathlib, settings.files))
    return HarnessHooks(client, scripts, kit, settings.timeout)


def _for_pathlib(pattern: str) -> str:
    """pathlib refuses `**` inside a name, and `.` alone."""
    return "/".join(part if part == "**" else part.replace("**", "*") for part in Path(pattern).parts) or "*"
