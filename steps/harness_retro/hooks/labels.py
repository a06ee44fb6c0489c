"""A hook labels file, as the owner or their agent writes it."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, write_json
from harness_retro.core.labels_file import read_labels_file
from harness_retro.core.text import misspelled_key
from harness_retro.hooks.sandbox_spec import sandbox_fault

SCHEMA = 1
_KEYS = ("expected", "why", "skip", "known", "input", "sandbox")
_VERDICTS = ("allow", "block")


class LabelsFile(Struct, frozen=True):
    sandbox: Json
    labels: dict[str, Json]


class BlockLabel(Struct, frozen=True):
    """What the steps after `labels_check` know of a labelled block."""

    # The block's id in its export.
    id: str
    # `allow` or `block`; None if the label says `skip`.
    expected: str | None = None
    why: str = ""


def labels_path(export: Path) -> Path:
    return export.with_name(export.name.replace("hook-blocks-", "hook-labels-", 1)).with_suffix(".json")


def read_labels(path: Path) -> LabelsFile:
    """Refuses the file, naming every faulty label, unless all of it is sound."""
    data = read_labels_file(path, SCHEMA, _KEYS)
    faults = [f"{label_id} {fault}" for label_id, label in data["labels"].items() if (fault := _fault(label))]
    if fault := misspelled_key(data, ["sandbox"]) or sandbox_fault(data.get("sandbox")):
        faults.insert(0, f"the file {fault}")
    if faults:
        raise BadInputError(f"{path}: {'; '.join(faults)}.")
    return LabelsFile(data.get("sandbox") or {}, {key: tidy(label) for key, label in data["labels"].items()})


def add_label(path: Path, block_id: str, label: Json) -> None:
    """The file is read afresh, and all else in it is kept."""
    data: Json = read_labels_file(path, SCHEMA, _KEYS) if path.exists() else {"schema": SCHEMA, "labels": {}}
    write_json(path, {**data, "labels": {**data["labels"], block_id: label}})


def _fault(label: Any) -> str | None:
    if not isinstance(label, dict):
        return 'must be an object, such as {"expected": "allow", "why": "only reads"}'
    if fault := misspelled_key(label, _KEYS):
        return fault
    if label.get("skip") is not None:
        if label.get("expected") is not None:
            return "has both 'skip' and 'expected' (keep one)"
        return None if _is_text(label["skip"]) else "has a 'skip' with no reason (give the reason as text)"
    return verdict_fault(label)


def verdict_fault(label: Json) -> str | None:
    expected = label.get("expected")
    if not isinstance(expected, str) or expected.strip().lower() not in _VERDICTS:
        found = "no 'expected'" if expected is None else f"the 'expected' {expected!r}"
        return f"has {found} (write allow or block, or give a reason under 'skip')"
    if not _is_text(label.get("why")):
        return "has no 'why' (say why the hooks should allow or block the call)"
    if not isinstance(label.get("input") or {}, dict):
        return "has an 'input' that is not an object (write it as the export does)"
    if not isinstance(label.get("known") or "", str):
        return "has a 'known' that is not text (name the finding, such as RT-21)"
    return sandbox_fault(label.get("sandbox"))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def tidy(label: Json) -> Json:
    if label.get("skip") is not None:
        return {"skip": label["skip"]}
    kept = {key: label[key] for key in ("why", "known", "input") if label.get(key)}
    own_sandbox = {"sandbox": label["sandbox"]} if label.get("sandbox") is not None else {}
    return {"expected": label["expected"].strip().lower(), **kept, **own_sandbox}
