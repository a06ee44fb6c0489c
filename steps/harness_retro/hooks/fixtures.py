"""Joins every export of a harness with its labels."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct, field

from harness_retro.core.console import warn
from harness_retro.core.errors import BadInputError, LabelsMissingError
from harness_retro.core.text import counted, one_line, shorten
from harness_retro.hooks.export import Row, segment_of
from harness_retro.hooks.labels import Label, LabelsFile, labels_path, read_labels
from harness_retro.hooks.sandbox_spec import SandboxSpec, sandbox_spec

_ROWS_DESCRIBED = 20


class LabelledBlock(Struct, frozen=True):
    # The date in its export's name.
    segment: str
    row: Row
    label: Label
    file_sandbox: SandboxSpec


class Fixtures(Struct):
    # By the call's id. Where two files label one call, the later file wins.
    labelled: dict[str, LabelledBlock] = field(default_factory=dict)
    # By export: the rows whose call has no label anywhere.
    unlabelled: dict[Path, list[Row]] = field(default_factory=dict)


def join_fixtures(exports: Mapping[Path, list[Row]]) -> Fixtures:
    fixtures = Fixtures()
    first_rows: dict[str, tuple[Path, Row]] = {}
    for export, rows in sorted(exports.items()):
        path = labels_path(export)
        file = read_labels(path) if path.exists() else LabelsFile(sandbox_spec(None), {})
        if unknown := sorted(file.labels.keys() - {row.id for row in rows}):
            raise BadInputError(
                f"{path}: {export.name} has no block with the id {', '.join(unknown)}; "
                "correct the id or remove that label."
            )
        for row in rows:
            first_rows.setdefault(row.call_id, (export, row))
            if label := file.labels.get(row.id):
                fixtures.labelled[row.call_id] = LabelledBlock(segment_of(export), row, label, file.sandbox)
    for call, (export, row) in first_rows.items():
        if call not in fixtures.labelled:
            fixtures.unlabelled.setdefault(export, []).append(row)
    return fixtures


def warn_of_stray_labels(exports: Iterable[Path], label_files: Iterable[Path]) -> None:
    for stray in sorted(set(label_files) - set(map(labels_path, exports))):
        warn(f"{stray} is not used: there is no hook-blocks-{segment_of(stray)}.jsonl beside it.")


def require_labels(fixtures: Fixtures) -> None:
    if not fixtures.unlabelled:
        return
    total = sum(map(len, fixtures.unlabelled.values()))
    lines = [f"Waiting for labels on {counted(total, 'hook block')}."]
    for export, rows in fixtures.unlabelled.items():
        lines += ["", f"The blocks are in  {export}", f"Label them in      {labels_path(export)}", ""]
        lines += [f"  {row.id}  {_describe(row)}" for row in rows[:_ROWS_DESCRIBED]]
        if rest := rows[_ROWS_DESCRIBED:]:
            lines.append(f"  and {', '.join(row.id for row in rest)}")
    first = next(iter(fixtures.unlabelled.values()))[0]
    example = json.dumps({"labels": {first.id: {"expected": "allow", "why": "only reads"}}})
    lines += [
        "",
        "Run `harness-retro hooks label`, which shows each and asks whether it was right.",
        "Or write into that file what the hooks should have done, allow or block, and why:",
        f"  {example}",
        'A call that cannot be replayed takes {"skip": "the reason"}.',
        "An abandoned export may be deleted, with its labels file; any cases from it then leave the corpus.",
    ]
    raise LabelsMissingError("\n".join(lines))


def _describe(row: Row) -> str:
    return shorten(one_line(f"{row.hook or 'a hook'} blocked {row.action}"), 90)
