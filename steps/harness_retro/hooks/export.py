"""The export of hook blocks: a line a block, and an id keeps its call for ever."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, check_schema, json_bytes, read_json_lines, read_text, write_bytes
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import Action, HookRefusal

SCHEMA = 1


def segment_of(path: Path) -> str:
    """The date in the name of an export or of its labels file."""
    return path.stem.split("-", 2)[2]


def call_of(row: Json) -> str:
    """What tells that rows of two exports are one call."""
    call = row.get("tool_use_id")
    return call if isinstance(call, str) and call else str(row["id"])


def action_of(tool: str | None, arguments: object) -> Action:
    """The tool with its command or path, else with all its input."""
    named = (arguments.get("command") or arguments.get("file_path")) if isinstance(arguments, dict) else None
    subject = named if isinstance(named, str) else json.dumps(arguments, ensure_ascii=False) if arguments else ""
    return Action(tool or "a call", subject)


def describe_call(row: Json) -> str:
    return str(action_of(row.get("tool"), row.get("input")))


def read_export(path: Path, schema: int = SCHEMA) -> list[Json]:
    rows: dict[str, Json] = {}
    for line, row in read_json_lines(path):
        if isinstance(row, dict):
            check_schema(row.get("schema"), schema, f"{path}:{line}")
        if not isinstance(row, dict) or not isinstance(row.get("id"), str):
            raise BadInputError(f"{path}:{line}: this is no block with an id; restore the file from git.")
        if rows.setdefault(row["id"], row) is not row:
            raise BadInputError(f"{path}:{line}: the id {row['id']} stands twice; restore the file from git.")
    return list(rows.values())


def read_exports(files: Iterable[Path]) -> dict[Path, list[Json]]:
    return {path: read_export(path) for path in files}


def new_rows(segment: str, rows: list[Json], blocks: Iterable[HookRefusal], project: str, layout: Layout) -> list[Json]:
    """Rows for the blocks that the export lacks, numbered on from its last."""
    known = {call_of(row) for row in rows}
    new = sorted((block for block in blocks if block.tool_use_id not in known), key=lambda block: block.at)
    numbers = (row["id"].rpartition("-")[2] for row in rows)
    last = max((int(number) for number in numbers if number.isdecimal() and len(number) < 10), default=0)
    return [_row(f"{segment}-{number:03}", block, project, layout) for number, block in enumerate(new, last + 1)]


def append_rows(path: Path, rows: list[Json]) -> None:
    earlier = read_text(path).rstrip() if path.exists() else ""
    lines = [f"{earlier}\n".encode()] if earlier else []
    write_bytes(path, b"".join([*lines, *(json_bytes(row, indent=None) for row in rows)]))


def _row(block_id: str, block: HookRefusal, project: str, layout: Layout) -> Json:
    root = layout.root_of(block.cwd)
    home_here = os.path.expanduser("~") if layout.is_on_this_machine else None
    return {
        "id": block_id,
        "at": block.at,
        "project": project,
        "session": block.session,
        "hook": block.hook,
        "tool": block.tool,
        "input": block.input,
        "cwd": block.cwd,
        "root": project if root is None else root,
        "home": paths.home_of(block.cwd) or paths.home_of(project) or home_here,
        "branch": block.branch,
        "permission_mode": block.permission_mode,
        "agent_id": block.agent_id,
        "redacted": block.redacted,
        "message": block.message,
        "tool_use_id": block.tool_use_id,
        "schema": SCHEMA,
    }
