"""The frame that both kinds of labels file share."""

from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import Json, check_schema, read_json


def read_labels_file(path: Path, schema: int) -> Json:
    """The whole object, with the ids under "labels" freed of stray spaces."""
    data = read_json(path)
    if isinstance(data, dict):
        check_schema(data.get("schema"), schema, path)
    if not isinstance(data, dict) or not isinstance(data.get("labels"), dict):
        raise BadInputError(f'{path}: the labels must stand under "labels": {{"labels": {{"<id>": {{…}}}}}}.')
    return {**data, "labels": {key.strip(): label for key, label in data["labels"].items()}}
