"""The regression corpus: a line for each labelled block that is not skipped."""

from pathlib import Path

from msgspec.structs import asdict, replace

from harness_retro.core.console import warn
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.core.files import json_bytes, write_bytes
from harness_retro.hooks.export import Row, read_export, row_from
from harness_retro.hooks.fixtures import Fixtures, LabelledBlock
from harness_retro.hooks.labels import expectation_fault, labels_path
from harness_retro.hooks.sandbox_spec import SandboxSpec, sandbox_spec

SCHEMA = 1
# A replay hands these to the hooks.
_TEXT_KEYS = ("hook", "tool", "cwd", "root", "home", "branch", "session", "tool_use_id", "permission_mode", "agent_id")


class Case(Row, frozen=True, kw_only=True):
    """An export's row with its label."""

    expected: str
    why: str
    known: str | None
    sandbox: SandboxSpec


def build_cases(fixtures: Fixtures) -> list[Case]:
    blocks = sorted(fixtures.labelled.values(), key=lambda block: (block.segment, len(block.row.id), block.row.id))
    return [_case(_corpus_row(block)) for block in blocks if block.label.skip is None]


def _corpus_row(block: LabelledBlock) -> Row:
    """A label's own `sandbox` and `input` take the place of the file's and the row's."""
    label = {"sandbox": block.file_sandbox.written, **block.label.as_json()}
    return row_from(block.row.written | label | {"segment": block.segment, "schema": SCHEMA})


def _case(row: Row) -> Case:
    expected = row.written["expected"].strip().lower()
    return Case(
        **asdict(replace(row, written=row.written | {"expected": expected})),
        expected=expected,
        why=row.written["why"],
        known=row.written.get("known") or None,
        sandbox=sandbox_spec(row.written.get("sandbox")),
    )


def write_corpus(path: Path, cases: list[Case]) -> None:
    """A damaged corpus is replaced. A later release's is refused, as it may hold what this one cannot build."""
    try:
        read_corpus(path)
    except NewerFormatError:
        raise
    except BadInputError:
        pass
    write_bytes(path, b"".join(json_bytes(case.written, indent=None) for case in cases))


def refuse_reused_ids(corpus: Path, fixtures: Fixtures, export: Path, new: list[Row]) -> None:
    """An export that was deleted is numbered from 001 again, and its old labels must not go to other calls."""
    labelled = {block.row.id for block in fixtures.labelled.values()}
    if not corpus.exists() or labelled.isdisjoint(row.id for row in new):
        return
    calls = {case.id: case.call_id for case in read_export(corpus, SCHEMA)}
    if reused := [row.id for row in new if row.id in labelled and calls.get(row.id, row.call_id) != row.call_id]:
        raise BadInputError(
            f"{labels_path(export)}: the label of {', '.join(reused)} was written for another call, which "
            f"{export.name} no longer holds; restore that export from git, or delete its labels too."
        )


def read_corpus(path: Path) -> list[Case]:
    rows = read_export(path, SCHEMA) if path.exists() else []
    for row in rows:
        wrong = [key for key in _TEXT_KEYS if not isinstance(row.written.get(key) or "", str)]
        if fault := f"has a '{wrong[0]}' that is not text" if wrong else expectation_fault(row.written):
            raise BadInputError(f"{path}: the case {row.id} {fault}; `harness-retro hooks build` writes it anew.")
    return list(map(_case, rows))


def warn_if_outdated(corpus: Path, cases: list[Case], fixtures: Fixtures) -> None:
    if build_cases(fixtures) != cases:
        warn(f"{corpus} is not what the labels now give; run the retro again, or `harness-retro hooks build`.")
