"""The files that hooks run. They are read, and never run."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from harness_retro.harness.contents import Place, Script
from harness_retro.harness.files import Files
from harness_retro.harness.hook_commands import runs_of
from harness_retro.harness.library import Library
from harness_retro.harness.registrations import Registration


def with_scripts(library: Library, registered: list[Registration]) -> tuple[list[Registration], list[Script]]:
    """The hooks, each with the name of its first script, and all the scripts."""
    files, scripts = library.files, dict[str, Script]()
    named = []
    for registration in registered:
        read = (files.read_if_text(path, registration.hook.scope) for path in script_paths(files, registration))
        texts = [text for text in read if text]
        for text in texts:
            if text.file not in scripts:
                scripts[text.file] = Script(text.place(), library.redacted(text.lines), [])
        named.append(replace(registration, hook=replace(registration.hook, script=texts[0].file if texts else "")))
    return named, list(scripts.values())


def unaccounted_scripts(files: Files, absent_settings: list[str]) -> list[Place]:
    if ".claude/settings.json" not in absent_settings:
        return []
    paths = files.children(files.checkouts[0].path / ".claude" / "hooks", "project")
    return [text.place() for path in paths if path.suffix != ".md" and (text := files.read_if_text(path, "project"))]


def script_paths(files: Files, registration: Registration) -> Iterator[Path]:
    """Those in the project, the harness or the user's folder. Any other is an installed program."""
    for run in runs_of(files, registration):
        is_own = isinstance(run.program, Path) and files.holds(run.program)
        if is_own and {"node_modules", ".venv", "venv"}.isdisjoint(Path(run.program).parts):
            yield Path(run.program)
