"""The `rules` of pipeline.yaml after the owner's overrides. Code reads them only as typed records."""

from typing import Any, TypeVar

import msgspec

# Nested as in the YAML. Only the engine, which merges the files, looks inside.
SettingsTree = dict[str, Any]
_Record = TypeVar("_Record")


class Settings(msgspec.Struct, frozen=True):
    tree: SettingsTree

    def get(self, path: str, kind: type[_Record]) -> _Record:
        """A group or a single value: `get("leftovers", LeftoverSettings)`, `get("store.workers", int)`.

        A record need not name every key of its group. It is declared beside the code that uses it.
        """
        value = self.tree
        for key in path.split("."):
            value = value[key]
        return msgspec.convert(value, kind)

    @property
    def secret_patterns(self) -> list[str]:
        return self.get("secrets.patterns", list[str])
