"""The transcripts' sizes at a stop for labels. The run that goes on reads no further, so it meets no new blocks."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema, read_json, write_json
from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.measures.metrics_file import Scope
from harness_retro.transcripts.files import TranscriptFile

SCHEMA = 1


class Hold(Struct, frozen=True):
    retro: Scope
    claude_dirs: list[str]
    files: list[TranscriptFile]
    also: tuple[str, ...] = ()

    def applies_to(self, project: Project, period: Period, claude_dirs: Iterable[Path]) -> bool:
        wanted = (project.path, project.also, period, list(map(str, claude_dirs)))
        return wanted == (self.retro.project, self.also, self.retro.period, self.claude_dirs)

    def left_out(self, project: Project, claude_dirs: Iterable[Path]) -> list[str]:
        """The folders that were named at the stop, and are not now."""
        named = {*project.also, *map(str, claude_dirs)}
        return [folder for folder in (*self.also, *self.claude_dirs) if folder not in named]

    def held_files(self, present: list[TranscriptFile]) -> list[TranscriptFile]:
        """The files at their held sizes. The client moves a transcript when its session enters a worktree."""
        still_there = {file.path for file in present}
        folders = {file.name: file.folder for file in present}
        return [
            file if file.path in still_there else file._replace(folder=folders.get(file.name, file.folder))
            for file in self.files
        ]


def write_hold(path: Path, hold: Hold, exports: Iterable[Path]) -> None:
    relative = sorted({os.path.relpath(export, path.parent) for export in exports})
    write_json(path, {"schema": SCHEMA, "exports": relative, **msgspec.structs.asdict(hold)})


def read_hold(path: Path) -> Hold | None:
    """None if the retro does not wait. Deleting the exports that it waited for abandons it."""
    if not path.exists():
        return None
    data = read_json(path)
    try:
        check_schema(data["schema"], SCHEMA, path)
        if not any(os.path.exists(os.path.normpath(path.parent / export)) for export in data["exports"]):
            return None
        return msgspec.convert(data, Hold)
    except (KeyError, TypeError, msgspec.ValidationError):
        raise BadInputError(f"{path}: this record of a stop for labels is damaged; delete it.") from None
