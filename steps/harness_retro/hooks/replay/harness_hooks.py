"""A harness's hooks as they are today: the handlers, their scripts and the files that those use."""

from pathlib import Path

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json
from harness_retro.hooks.replay.handlers import Handler, HookSettings, read_hook_settings, settings_files
from harness_retro.hooks.replay.kit import Kit
from harness_retro.hooks.replay.scripts import PROJECT, Script, Scripts, find_scripts


class HarnessHooks(Struct, frozen=True):
    settings: HookSettings
    scripts: dict[Handler, Scripts]
    kit: Kit
    # For a handler that sets none.
    timeout: int

    @property
    def files(self) -> list[Path]:
        outside = [path for scripts in self.scripts.values() for path in scripts.outside]
        linked = [self.kit.tree.top / link for link in self.kit.links & self.kit.files]
        # A script that runs where it lies has a kit there.
        reals = (path.resolve() for path in outside + linked)
        kits = [self.kit, *(Kit(real.parent, [Script(Path(real.name), PROJECT, "")]) for real in reals)]
        return [kit.tree.top / file for kit in kits for file in sorted(kit.files)]


def read_hooks(harness: Path, rule: Json) -> HarnessHooks | None:
    """None where there are no hook settings."""
    settings = read_hook_settings(settings_files(harness, rule["settings"]))
    if settings is None:
        return None
    for pattern in rule["files"]:
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts or not any(harness.glob(_sound(pattern))):
            raise BadInputError(f"the setting hooks.files has '{pattern}', which is nothing in {harness}; correct it.")
    scripts = {handler: find_scripts(handler, harness) for handler in settings.handlers if handler.type == "command"}
    found = [script for its_scripts in scripts.values() for script in its_scripts.found]
    commands = [" ".join([handler.command, *(handler.args or ())]) for handler in scripts]
    kit = Kit(harness, found, [*commands, *settings.variables.values()], map(_sound, rule["files"]))
    return HarnessHooks(settings, scripts, kit, rule["timeout"])


def _sound(pattern: str) -> str:
    """pathlib refuses `**` inside a name, and `.` alone."""
    return "/".join(part if part == "**" else part.replace("**", "*") for part in Path(pattern).parts) or "*"
