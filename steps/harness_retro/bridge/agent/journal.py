"""What the agent has done with each command: claimed, started, finished, acked."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from harness_retro.bridge.agent import Json, disk
from harness_retro.bridge.agent.clock import Clock, parse_time
from harness_retro.bridge.agent.errors import refuse_newer

SCHEMA = 1
KINDS = ("claimed", "started", "finished", "acked")
COMPACT_AT_RECORDS, KEPT_COMMANDS = 4000, 100


class Journal:
    """The file is read only once, so the caller must hold its lock."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path, self._clock = path, clock
        self._load(list(_read(path)))

    def append(self, kind: str, command_id: str, **more: Any) -> None:
        """A command has one record of each kind, so a second is not written."""
        if not self.record(kind, command_id):
            at = self._clock.now().isoformat()
            record = {"schema": SCHEMA, "kind": kind, "command_id": command_id, "at": at, **more}
            disk.append_line(self.path, _line(record))
            self._take(record)

    def record(self, kind: str, command_id: str) -> Json | None:
        return self._commands.get(command_id, {}).get(kind)

    def unfinished(self) -> list[str]:
        """The commands whose result the hub has not acknowledged, oldest first."""
        return [command_id for command_id, records in self._commands.items() if "acked" not in records]

    def last_at(self, not_after: datetime | None = None) -> datetime | None:
        times = filter(None, (parse_time(record.get("at")) for record in self._records))
        return max((at for at in times if not_after is None or at <= not_after), default=None)

    def compact_if_long(self) -> None:
        """Keeps unfinished work, the last commands, and the latest record, from which the next pause is timed."""
        if len(self._records) < COMPACT_AT_RECORDS:
            return
        pace = self.last_at(not_after=self._clock.now())
        pacing = next((record for record in self._records if parse_time(record.get("at")) == pace), {})
        wanted = [*self.unfinished(), *list(self._commands)[-KEPT_COMMANDS:], pacing.get("command_id")]
        kept = [record for record in self._records if record.get("command_id") in wanted]
        disk.replace(self.path, b"".join(map(_line, kept)))
        self._load(kept)

    def _load(self, records: list[Json]) -> None:
        self._records: list[Json] = []
        self._commands: dict[str, dict[str, Json]] = {}
        for record in records:
            self._take(record)

    def _take(self, record: Json) -> None:
        self._records.append(record)
        kind, command_id = record.get("kind"), record.get("command_id")
        is_whole = kind != "finished" or isinstance(record.get("status"), str)
        if kind in KINDS and isinstance(command_id, str) and is_whole:
            self._commands.setdefault(command_id, {})[kind] = record


def _read(path: Path) -> Iterator[Json]:
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    for line in text.split("\n"):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            refuse_newer(record.get("schema"), SCHEMA, path)
            yield record


def _line(record: Json) -> bytes:
    return json.dumps(record).encode() + b"\n"
