"""What differs between the setup at the base and today's."""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path

from msgspec import Struct

from harness_retro.checks.check import SETTINGS_FILE, Check
from harness_retro.core.memo import key_of
from harness_retro.harness.hooks import Handler
from harness_retro.harness.permissions import Rule
from harness_retro.hooks.replay.setup import Setup, is_the_guard


class Side(Struct, frozen=True, eq=False):
    # `HEAD` or the like, or `the working tree`.
    name: str
    setup: Setup
    # By a handler's identity. Two handlers with one version give the same answer to the same call.
    versions: dict[Hashable, Hashable]

    def version_of(self, handler: Handler) -> Hashable:
        return self.versions[handler.identity], handler.timeout, handler.blocks_on_failure

    @property
    def registrations(self) -> dict[Hashable, Handler]:
        """By all that decides which calls a handler sees and what it answers."""
        handlers = self.setup.client.handlers
        return {(self.version_of(it), it.matcher.pattern, it.condition, it.skill, it.agent): it for it in handlers}

    def place_of(self, handler: Handler) -> str:
        tops = ((top, "") for top in (self.setup.where.harness, *self.setup.where.twins))
        users = ((user, "~/.claude/") for user in self.setup.where.users)
        inside = (
            prefix + handler.source.relative_to(top).as_posix()
            for top, prefix in (*tops, *users)
            if handler.source.is_relative_to(top)
        )
        return next(inside, str(handler.source))


class Change(Struct, frozen=True):
    before: Side
    after: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.before, self.after

    def other(self, side: Side) -> Side:
        return self.after if side is self.before else self.before

    def handlers_only_in(self, side: Side) -> list[Handler]:
        others = self.other(side).registrations
        return [handler for key, handler in side.registrations.items() if key not in others]

    def rules_only_in(self, side: Side) -> list[Rule]:
        return [rule for rule in side.setup.client.rules if rule not in self.other(side).setup.client.rules]

    def checks_only_in(self, side: Side) -> list[Check]:
        return [check for check in side.setup.checks if check not in self.other(side).setup.checks]


def change_between(base: str, before: Setup, after: Setup) -> Change:
    """A file counts for the hooks that name it. One that no hook names counts for all that lie in its folder, since any
    of them may load it by a path that it computes."""
    named = [
        {it.identity: _files(setup, it, with_folders=False) for it in setup.client.handlers}
        for setup in (before, after)
    ]
    claimed = {file for files in named for its_files in files.values() for file in its_files}
    settings = "\n".join(_text(path) for setup in (before, after) for path in setup.client.files)

    def is_unclaimed(file: Path) -> bool:
        """The settings also name the scripts of other events."""
        is_for_people = file.suffix == ".md" or file == Path(SETTINGS_FILE) or file.name.startswith("settings.")
        return file not in claimed and not is_for_people and f"/{file.name}" not in settings

    def side(name: str, setup: Setup, own: dict[Hashable, set[Path]]) -> Side:
        versions: dict[Hashable, Hashable] = {}
        for it in setup.client.handlers:
            files = own[it.identity] | set(filter(is_unclaimed, _files(setup, it, with_folders=True)))
            inputs = () if is_the_guard(it) else (_digest(setup, files), *sorted(setup.client.variables.items()))
            versions[it.identity] = it.type, it.command, it.args, it.plugin_folder, inputs
        return Side(name, setup, versions)

    return Change(side(base, before, named[0]), side("the working tree", after, named[1]))


def _files(setup: Setup, handler: Handler, with_folders: bool) -> set[Path]:
    """Only the harness's can differ."""
    return setup.kits_for([handler], setup.settings.files, with_folders)[-1].files


def _digest(setup: Setup, files: Iterable[Path]) -> Hashable:
    paths = {file: setup.where.harness / file for file in files}
    return frozenset((file, key_of(path.read_bytes()), os.access(path, os.X_OK)) for file, path in paths.items())


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
