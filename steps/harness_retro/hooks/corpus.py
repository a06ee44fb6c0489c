"""The regression corpus: a line for each labelled block that is not skipped."""

from pathlib import Path

from harness_retro.core.files import Json, json_bytes, write_bytes
from harness_retro.hooks.fixtures import Fixtures

SCHEMA = 1


def build_cases(fixtures: Fixtures) -> list[Json]:
    """A label's own `sandbox` and `input` take the place of the file's and the row's."""
    blocks = sorted(
        fixtures.labelled.values(), key=lambda block: (block.segment, len(block.row["id"]), block.row["id"])
    )
    return [
        {
            **block.row,
            "sandbox": block.file_sandbox,
            **block.label,
            "segment": block.segment,
            "schema": SCHEMA,
        }
        for block in blocks
        if "skip" not in block.label
    ]


def write_corpus(path: Path, cases: list[Json]) -> None:
    write_bytes(path, b"".join(json_bytes(case, indent=None) for case in cases))


def count_cases(path: Path) -> int:
    return path.read_bytes().count(b"\n") if path.exists() else 0
