"""The files whose change makes a replay stale. The engine asks for them on every run."""

from pathlib import Path

from harness_retro.core.step import Step
from harness_retro.hooks.replay.handlers import settings_files


def hook_files(step: Step) -> list[Path]:
    harness, rule = step.harness, step.rules["hooks"]
    files = settings_files(harness, rule["settings"])
    if not files or not step.paths["corpus"].exists():
        return files
    # Imported only now, because it loads the shell parser.
    from harness_retro.hooks.replay.harness_hooks import read_hooks

    hooks = read_hooks(harness, rule)
    return files + (hooks.files if hooks else [])
