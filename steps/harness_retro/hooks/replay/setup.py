"""A setup is all that decides whether a call may run: the handlers with their files, the rules and the checks."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from harness_retro.checks.check import SETTINGS_FILE, Check
from harness_retro.checks.reading import read_checks
from harness_retro.checks.registration import is_guard
from harness_retro.core.errors import BadInputError
from harness_retro.harness.hooks import Handler, settings_files
from harness_retro.harness.in_force import InForce, Whereabouts, read_in_force
from harness_retro.hooks.replay.harness_files import HarnessFiles
from harness_retro.hooks.replay.inputs import HookSettings
from harness_retro.hooks.replay.kit import Kit, kits_in_place
from harness_retro.hooks.replay.scripts import Scripts, find_scripts, folders_for


class Setup(Struct, frozen=True, dict=True):
    where: Whereabouts
    settings: HookSettings
    client: InForce
    # By the handler's identity.
    scripts: dict[Hashable, Scripts]
    # Those that the guard enforces. Empty if it is not registered.
    checks: list[Check]

    @property
    def has_guard(self) -> bool:
        return any(map(is_the_guard, self.client.handlers))

    @cached_property
    def kits(self) -> list[Kit]:
        """What a sandbox gets."""
        return self.kits_for(self.client.handlers, self.settings.files)

    @property
    def files_used(self) -> list[Path]:
        checks = [self.where.harness / SETTINGS_FILE] * self.has_guard
        files = [*self.client.files, *checks, *self.files_of(self.client.handlers, self.kits)]
        return [path for path in dict.fromkeys(files) if path.exists()]

    def files_of(self, handlers: Iterable[Handler], kits: list[Kit]) -> list[Path]:
        """Those in the handlers' kits, and those of their scripts that run where they lie."""
        outside = [path for handler in handlers for path in self.scripts[handler.identity].outside]
        linked = [kit.tree.top / link for kit in kits for link in kit.links & kit.files]
        return [path for kit in (*kits, *kits_in_place([*outside, *linked])) for path in kit.paths]

    def code_of(self, handler: Handler) -> str:
        """Its command, its scripts and the code that those name."""
        files = self.files_of([handler], self.kits_for([handler], with_folders=False))
        return "\n".join([handler.line, *(HarnessFiles(file.parent).code_of(Path(file.name)) for file in files)])

    def kits_for(self, handlers: list[Handler], patterns: Iterable[str] = (), with_folders: bool = True) -> list[Kit]:
        """One for each folder that has some of their scripts. The harness's is the last, so its files win."""
        harness, started = self.where.harness, [it for it in handlers if _is_started(it)]
        found = [pair for handler in started for pair in self.scripts[handler.identity].found]
        homes = {handler: folders_for(handler, self.where)[0] for handler in started}

        def kit_of(folder: Path, texts: Iterable[str] = (), globs: Iterable[str] = ()) -> Kit:
            scripts = [script for top, script in found if top == folder]
            commands = [handler.line for handler in started if homes[handler] == folder]
            tree = HarnessFiles(folder, is_users=folder != harness and folder in self.where.users)
            return Kit(tree, scripts, [*commands, *texts], globs, with_folders)

        tops = dict.fromkeys([*homes.values(), *(top for top, _ in found)])
        others = [kit_of(folder) for folder in tops if folder != harness]
        own = kit_of(harness, self.client.variables.values(), map(_for_pathlib, patterns))
        # A plugin or a user's hook may take its rules from the project, as hookify does.
        outside = kits_in_place(path for handler in started for path in self.scripts[handler.identity].outside)
        own.add_data_for([kit.tree.code_of(file) for kit in (*others, *outside) for file in sorted(kit.files)])
        return [*others, own]


def is_the_guard(handler: Handler) -> bool:
    """It is never started: it would need the session's transcript, and its answer can be worked out here."""
    return handler.type == "command" and is_guard(handler.line)


def read_setup(where: Whereabouts, settings: HookSettings, needs_its_files: bool = True) -> Setup:
    """Without `needs_its_files`, a pattern of `hooks.files` may match nothing, as in an earlier commit."""
    harness = where.harness
    for pattern in settings.files:
        leaves = Path(pattern).is_absolute() or ".." in Path(pattern).parts
        if leaves or (needs_its_files and not any(harness.glob(_for_pathlib(pattern)))):
            raise BadInputError(f"the setting hooks.files has '{pattern}', which is nothing in {harness}; correct it.")
    client = read_in_force(where, settings_files(harness, settings.settings))
    scripts = {handler.identity: _scripts_of(handler, where) for handler in reversed(client.handlers)}
    has_guard = any(map(is_the_guard, client.handlers))
    return Setup(where, settings, client, scripts, read_checks(harness / SETTINGS_FILE) if has_guard else [])


def _is_started(handler: Handler) -> bool:
    return handler.type == "command" and not is_the_guard(handler)


def _scripts_of(handler: Handler, where: Whereabouts) -> Scripts:
    return find_scripts(handler, where) if _is_started(handler) else Scripts()


def _for_pathlib(pattern: str) -> str:
    """pathlib refuses `**` inside a name, and `.` alone."""
    return "/".join(part if part == "**" else part.replace("**", "*") for part in Path(pattern).parts) or "*"
