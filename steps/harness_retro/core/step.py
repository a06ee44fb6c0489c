"""What a step module is handed: only the files, parameters and settings that pipeline.yaml declares for it."""

from collections.abc import Mapping
from pathlib import Path
from typing import cast

from msgspec import Struct

from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.core.settings import Settings
from harness_retro.core.system import path_from


class Step(Struct, frozen=True):
    paths: Mapping[str, Path]
    # For each file whose path has a `*`: the files that match it now.
    matches: Mapping[str, list[Path]]
    params: Mapping[str, object]
    settings: Settings

    def in_harness(self, file: str) -> str:
        """The file's path as a draft names it."""
        return path_from(self.harness, self.paths[file])

    @property
    def project(self) -> Project:
        """With its further folders, if the step declares `also`."""
        also = cast(tuple[str, ...] | None, self.params.get("also"))
        return cast(Project, self.params["project"]).with_also(also)

    @property
    def project_id(self) -> str | None:
        return cast(str | None, self.params["project_id"])

    @property
    def period(self) -> Period:
        since, until, timezone = (self.params[name] for name in ("since", "until", "timezone"))
        return Period(cast(str, since), cast(str | None, until), cast(str, timezone))

    @property
    def name(self) -> str:
        """The name of the retro."""
        return cast(str, self.params["name"])

    @property
    def harness(self) -> Path:
        return cast(Path, self.params["harness"])

    @property
    def claude_dirs(self) -> tuple[Path, ...]:
        return cast(tuple[Path, ...], self.params["claude_dir"])
