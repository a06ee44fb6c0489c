"""published.json: what this checkout remembers of publishing one retro."""

from pathlib import Path

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema, read_json, write_json

SCHEMA = 1


class _Saved(Struct, frozen=True, kw_only=True):
    schema: int | None = SCHEMA
    repository: str = ""
    project: str = ""
    issue: int | None
    copied: str | UnsetType | None = UNSET


class Record(Struct, frozen=True):
    path: Path
    # The file goes by the retro's name alone, so one that another project or another origin left is ignored.
    repository: str
    project: str

    @property
    def issue(self) -> int | None:
        return saved.issue if (saved := self._read()) else None

    @property
    def copied(self) -> str | None:
        """The last commit that was made from this checkout's files while it stayed on another branch."""
        saved = self._read()
        return saved.copied if saved and saved.copied else None

    def keep(self, issue: int | None, copied: str | None = None) -> None:
        """Without `copied`, the one on record stays."""
        saved = self._read() or _Saved(repository=self.repository, project=self.project, issue=issue)
        write_json(self.path, msgspec.to_builtins(replace(saved, issue=issue, copied=copied or saved.copied)))

    def _read(self) -> _Saved | None:
        if not self.path.exists():
            return None
        content = read_json(self.path)
        if isinstance(content, dict):
            check_schema(content.get("schema"), SCHEMA, self.path)
        try:
            saved = msgspec.convert(content, _Saved)
        except msgspec.ValidationError:
            raise BadInputError(f"{self.path}: this record of the retro's issue is damaged; delete it.") from None
        return saved if (saved.repository, saved.project) == (self.repository, self.project) else None
