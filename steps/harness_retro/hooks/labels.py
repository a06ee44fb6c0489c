"""A hook labels file, as the owner or their agent writes it."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json
from harness_retro.core.labels_file import put_label, read_labels_file
from harness_retro.core.text import misspelled_key
from harness_retro.hooks.sandbox_spec import SandboxSpec, sandbox_fault, sandbox_spec

SCHEMA = 1
_KEYS = ("expected", "why", "skip", "known", "input", "sandbox")
_EXPECTATIONS = ("allow", "block")


class Label(Struct, frozen=True):
    """Either `skip`, or `expected` and `why` with what may go with them. docs/formats.md explains each."""

    expected: str | None = None
    why: str = ""
    known: str | None = None
    input: Json | None = None
    sandbox: SandboxSpec | None = None
    skip: str | None = None

    def as_json(self) -> Json:
        own_sandbox = {"sandbox": self.sandbox.written} if self.sandbox else {}
        return {key: value for key, value in asdict(self).items() if value} | own_sandbox


class LabelsFile(Struct, frozen=True):
    # For the labels that have none of their own.
    sandbox: SandboxSpec
    # By the block's id.
    labels: dict[str, Label]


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
    """Refuses the file, naming every faulty label, unless all of it is valid."""
    data = read_labels_file(path, SCHEMA, _KEYS)
    faults = [f"{label_id} {fault}" for label_id, label in data["labels"].items() if (fault := _fault(label))]
    if fault := misspelled_key(data, ["sandbox"]) or sandbox_fault(data.get("sandbox")):
        faults.insert(0, f"the file {fault}")
    if faults:
        raise BadInputError(f"{path}: {'; '.join(faults)}.")
    return LabelsFile(sandbox_spec(data.get("sandbox")), {key: _label(it) for key, it in data["labels"].items()})


def add_label(path: Path, block_id: str, label: Label) -> None:
    put_label(path, SCHEMA, _KEYS, block_id, label.as_json())


def _fault(label: object) -> str | None:
    if not isinstance(label, dict):
        return 'must be an object, such as {"expected": "allow", "why": "only reads"}'
    if fault := misspelled_key(label, _KEYS):
        return fault
    if label.get("skip") is not None:
        if label.get("expected") is not None:
            return "has both 'skip' and 'expected' (keep one)"
        return None if _is_text(label["skip"]) else "has a 'skip' with no reason (give the reason as text)"
    return expectation_fault(label)


def expectation_fault(label: Json) -> str | None:
    """What is wrong with a label that has no `skip`, or with a case of the corpus."""
    expected = label.get("expected")
    if not isinstance(expected, str) or expected.strip().lower() not in _EXPECTATIONS:
        found = "no 'expected'" if expected is None else f"the 'expected' {expected!r}"
        return f"has {found} (write allow or block, or give a reason under 'skip')"
    if not _is_text(label.get("why")):
        return "has no 'why' (say why the hooks should allow or block the call)"
    if not isinstance(label.get("input") or {}, dict):
        return "has an 'input' that is not an object (write it as the export does)"
    if not isinstance(label.get("known") or "", str):
        return "has a 'known' that is not text (name the finding, such as RT-21)"
    return sandbox_fault(label.get("sandbox"))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _label(written: Json) -> Label:
    if written.get("skip") is not None:
        return Label(skip=written["skip"])
    return Label(
        expected=written["expected"].strip().lower(),
        why=written["why"],
        known=written.get("known") or None,
        input=written.get("input") or None,
        sandbox=None if written.get("sandbox") is None else sandbox_spec(written["sandbox"]),
    )
