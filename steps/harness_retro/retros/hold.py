"""A stop for labels holds the slice where it was, so the run that goes on meets no new blocks."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, check_schema, read_json, write_json
from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.transcripts.files import TranscriptFile

SCHEMA = 1


class Hold(Struct, frozen=True):
    # The project and the period, under the keys that a metrics file has for them.
    retro: Json
    claude_dirs: list[str]
    files: list[TranscriptFile]

    def applies_to(self, project: Project, period: Period, claude_dirs: Iterable[Path]) -> bool:
        wanted = (project.path, asdict(period), list(map(str, claude_dirs)))
        return wanted == (self.retro["project"], self.retro["period"], self.claude_dirs)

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
    write_json(path, {"schema": SCHEMA, "exports": relative, **asdict(hold)})


def read_hold(path: Path) -> Hold | None:
    """None if the retro does not wait. Deleting the exports that it waited for abandons it."""
    if not path.exists():
        return None
    data = read_json(path)
    try:
        check_schema(data["schema"], SCHEMA, path)
        if not any(os.path.exists(os.path.normpath(path.parent / export)) for export in data["exports"]):
            return None
        return Hold(data["retro"], data["claude_dirs"], [TranscriptFile(*file) for file in data["files"]])
    except (KeyError, TypeError):
        raise BadInputError(f"{path}: this record of a stop for labels is damaged; delete it.") from None
