"""YAML with line numbers, without duplicate keys, and with no guessing at what a word means."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compose(path: Path) -> yaml.Node | None:
    """The file's node tree, or None if it is empty."""
    try:
        node: yaml.Node | None = yaml.compose(read_text(path), Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInputError(
            f"{path}:{line}: this is not valid YAML ({error.problem}); indent with spaces, "
            "and put text that holds special characters in single quotes."
        ) from None
    except yaml.YAMLError:
        raise BadInputError(f"{path}: it holds control characters; save it as plain UTF-8 text.") from None
    return node


def place(path: Path, node: yaml.Node) -> str:
    return f"{path}:{node.start_mark.line + 1}"


def is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def entries(path: Path, mapping: yaml.MappingNode) -> Iterator[tuple[yaml.ScalarNode, yaml.Node]]:
    seen = set()
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode):
            raise BadInputError(f"{place(path, key)}: a key must be a plain word; rewrite this line.")
        if key.value in seen:
            raise BadInputError(f"{place(path, key)}: the key '{key.value}' stands twice; keep one of them.")
        seen.add(key.value)
        yield key, value


def load(path: Path) -> Any:
    """Plain data. Only `true`, `false` and whole numbers are not text, so `no` stays a word."""

    def plain(node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in entries(path, node)}
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        if node.tag == "tag:yaml.org,2002:int" and node.value.isdecimal():
            return int(node.value)
        if node.tag == "tag:yaml.org,2002:bool" and node.value in ("true", "false"):
            return node.value == "true"
        return None if is_null(node) else node.value

    root = compose(path)
    return None if root is None else plain(root)
