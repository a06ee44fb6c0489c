"""The export of hook blocks, one on each line. Rows are only appended, so an id always means the same call."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from harness_retro.core import paths
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, check_schema, json_bytes, read_json_lines, read_text, write_bytes
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import Action, HookRefusal, unique_call_id

SCHEMA = 1


class Block(Struct, frozen=True, kw_only=True):
    """A blocked call. The fields are in the file's order, and docs/formats.md explains each."""

    id: str
    at: str | None
    project: str | None
    session: str | None
    hook: str | None
    tool: str | None
    input: Json
    cwd: str | None
    root: str | None
    home: str | None
    branch: str | None
    permission_mode: str | None
    agent_id: str | None
    redacted: bool
    message: str | None
    tool_use_id: str | None
    # A row has these only if they are known.
    started_in: str | None = None
    agent_type: str | None = None
    skills: tuple[str, ...] = ()
    hook_scopes: tuple[str, ...] = ()

    @property
    def call_id(self) -> str:
        """The same for one call in two exports."""
        return unique_call_id(self.tool_use_id, self.at) if self.tool_use_id else self.id

    @property
    def action(self) -> Action:
        return action_of(self.tool, self.input)


class Row(Block, frozen=True, kw_only=True):
    # The line as the file has it. The corpus repeats it, with any keys that this release does not know.
    written: Json


def row_from(written: Json) -> Row:
    """A field that is absent or of the wrong type reads as empty. Only a case that is replayed is refused for that."""
    texts = {key: value if isinstance(value := written.get(key), str) else None for key in _OPTIONAL_TEXTS}
    arguments = value if isinstance(value := written.get("input"), dict) else {}
    return Row(
        id=written["id"],
        input=arguments,
        redacted=bool(written.get("redacted")),
        skills=_texts(written.get("skills")),
        hook_scopes=_texts(written.get("hook_scopes")),
        written=written,
        **texts,
    )


def _texts(value: object) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list | tuple) else ()


_LATER_KEYS = ("started_in", "agent_type", "skills", "hook_scopes")
_OPTIONAL_TEXTS = [
    it for it in Block.__struct_fields__ if it not in ("id", "input", "redacted", "skills", "hook_scopes")
]


def segment_of(path: Path) -> str:
    """The date in the name of an export or of its labels file."""
    return path.stem.split("-", 2)[2]


def action_of(tool: str | None, arguments: object) -> Action:
    """The tool with its command or path, else with all its input."""
    named = (arguments.get("command") or arguments.get("file_path")) if isinstance(arguments, dict) else None
    subject = named if isinstance(named, str) else json.dumps(arguments, ensure_ascii=False) if arguments else ""
    return Action(tool or "a call", subject)


def read_export(path: Path, schema: int = SCHEMA) -> list[Row]:
    rows: dict[str, Row] = {}
    for line, row in read_json_lines(path):
        if isinstance(row, dict):
            check_schema(row.get("schema"), schema, f"{path}:{line}")
        if not isinstance(row, dict) or not isinstance(row.get("id"), str):
            raise BadInputError(f"{path}:{line}: this is no block with an id; restore the file from git.")
        if row["id"] in rows:
            raise BadInputError(f"{path}:{line}: the id {row['id']} stands twice; restore the file from git.")
        rows[row["id"]] = row_from(row)
    return list(rows.values())


def read_exports(files: Iterable[Path]) -> dict[Path, list[Row]]:
    return {path: read_export(path) for path in files}


def new_rows(segment: str, rows: list[Row], blocks: Iterable[HookRefusal], project: str, layout: Layout) -> list[Row]:
    """Rows for the blocks that the export lacks, numbered on from its last."""
    known = {row.call_id for row in rows}
    new = sorted((block for block in blocks if block.call_id not in known), key=lambda block: block.at)
    numbers = (row.id.rpartition("-")[2] for row in rows)
    last = max((int(number) for number in numbers if number.isdecimal() and len(number) < 10), default=0)
    return [_new_row(f"{segment}-{number:03}", block, project, layout) for number, block in enumerate(new, last + 1)]


def with_scopes(row: Row, scopes: Iterable[str]) -> Row:
    listed = sorted(set(scopes))
    return row_from(row.written | {"hook_scopes": listed}) if listed else row


def folders_of(cwd: str, project: str, layout: Layout) -> tuple[str, str | None]:
    """The root of the checkout that a call was made in, and the home folder."""
    root, home_here = layout.root_of(cwd), os.path.expanduser("~") if layout.is_on_this_machine else None
    return project if root is None else root, paths.home_of(cwd) or paths.home_of(project) or home_here


def append_rows(path: Path, rows: list[Row]) -> None:
    earlier = read_text(path).rstrip() if path.exists() else ""
    lines = [f"{earlier}\n".encode()] if earlier else []
    write_bytes(path, b"".join([*lines, *(json_bytes(row.written, indent=None) for row in rows)]))


def _new_row(block_id: str, block: HookRefusal, project: str, layout: Layout) -> Row:
    root, home = folders_of(block.cwd, project, layout)
    exported = Block(
        id=block_id,
        at=block.at,
        project=project,
        session=block.session,
        hook=block.hook,
        tool=block.tool,
        input=block.input,
        cwd=block.cwd,
        root=root,
        home=home,
        branch=block.branch,
        permission_mode=block.permission_mode,
        agent_id=block.agent_id,
        redacted=block.redacted,
        message=block.message,
        tool_use_id=block.tool_use_id,
        started_in=block.started_in,
        agent_type=block.agent_type,
        skills=block.skills,
    )
    written = {key: value for key, value in asdict(exported).items() if value or key not in _LATER_KEYS}
    return row_from(written | {"schema": SCHEMA})
