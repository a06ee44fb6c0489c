"""What hook labels and correction labels have in common: the outer object, and keys that may be typed loosely."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, check_schema, read_json_document, write_json

FILE_KEYS = ("schema", "labels", "sandbox")
SANDBOX_KEYS = ("branch", "files")
_Value = TypeVar("_Value")


def read_labels_file(path: Path, schema: int, label_keys: Collection[str]) -> Json:
    """The whole object, its labels not yet checked. Known keys are put in lower case; they and the ids are trimmed."""
    data = _with_known_keys(read_json_document(path), FILE_KEYS, path)
    if isinstance(data, dict):
        check_schema(data.get("schema"), schema, path)
    if not isinstance(data, dict) or not isinstance(data.get("labels"), dict):
        raise BadInputError(f'{path}: the labels must stand under "labels": {{"labels": {{"<id>": {{…}}}}}}.')
    labels = _renamed(data["labels"], str.strip, path)
    return {**data, "labels": {key: _with_known_keys(label, label_keys, path) for key, label in labels.items()}}


def put_label(path: Path, schema: int, label_keys: Collection[str], label_id: str, label: Json | None) -> Json | None:
    """Sets one label, or given None removes it, and returns the one that was there.

    The file is read afresh, and all else in it is kept, as are the owner's own keys in that label.
    """
    data: Json = read_labels_file(path, schema, label_keys) if path.exists() else {"schema": schema, "labels": {}}
    before: Json | None = data["labels"].get(label_id)
    if not isinstance(before, dict):
        # Text where an object belongs is no label, but a person wrote it.
        before = {"note": before} if before else None
    if label is None:
        data["labels"].pop(label_id, None)
    else:
        data["labels"][label_id] = label | {key: it for key, it in (before or {}).items() if key not in label_keys}
    write_json(path, data)
    return before


def _with_known_keys(value: object, known: Collection[str], path: Path) -> Any:
    if not isinstance(value, dict):
        return value
    tidy = _renamed(value, lambda key: word if (word := key.strip().lower()) in known else key, path)
    if "sandbox" in tidy:
        tidy["sandbox"] = _with_known_keys(tidy["sandbox"], SANDBOX_KEYS, path)
    return tidy


def _renamed(mapping: dict[str, _Value], rename: Callable[[str], str], path: Path) -> dict[str, _Value]:
    result = {}
    for key, value in mapping.items():
        if (name := rename(key)) in result:
            raise BadInputError(f"{path}: the key '{name}' stands twice in one object; keep one of them.")
        result[name] = value
    return result
