"""What a replay takes from the disk: today's handlers and permission rules, and the files that they use."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from harness_retro.core.settings import Settings
from harness_retro.core.step import Step
from harness_retro.harness.hooks import settings_files

# The rest is imported only where there are cases, because it loads the shell parser.
if TYPE_CHECKING:
    from harness_retro.hooks.replay.setup import Setup


class HookSettings(Struct, frozen=True):
    """The `hooks` group of pipeline.yaml, which explains each."""

    settings: list[str]
    files: list[str]
    timeout: int


def hook_files(step: Step) -> list[Path]:
    """The files whose change makes a replay stale. The engine asks for them on every run."""
    if not step.paths["corpus"].exists():
        return settings_files(step.harness, step.settings.get("hooks", HookSettings).settings)
    return setup_for(step, step.harness).files_used


def setup_for(step: Step, harness: Path) -> "Setup":
    return setup_of(harness, step.project.path, step.claude_dirs, step.settings)


def setup_of(harness: Path, project: str | None, users: tuple[Path, ...], settings: Settings) -> "Setup":
    from harness_retro.harness.in_force import whereabouts
    from harness_retro.hooks.replay.setup import read_setup

    return read_setup(whereabouts(harness, project, users), settings.get("hooks", HookSettings))
