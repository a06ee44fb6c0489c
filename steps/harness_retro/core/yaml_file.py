"""YAML with line numbers, without duplicate keys, and with no guessing at what a word means."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from harness_retro.core import limits
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_text, too_deep

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compose(path: Path, is_ours: bool = False) -> yaml.Node | None:
    """The file's node tree, or None if it is empty. A file of the package is spared the check of the limits."""
    text = read_text(path, limits.SMALL_FILE)
    try:
        if not is_ours:
            _check_limits(path, text)
        node: yaml.Node | None = yaml.compose(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # A recent libyaml has a higher limit of its own, and may meet it while it looks ahead.
        if "nesting depth" in str(error.problem):
            raise too_deep(f"{path}:{line}") from None
        raise BadInputError(
            f"{path}:{line}: this is not valid YAML ({error.problem}); indent with spaces, "
            "and put text that holds special characters in single quotes."
        ) from None
    except yaml.YAMLError:
        raise BadInputError(f"{path}: it holds control characters; save it as plain UTF-8 text.") from None
    return node


def _check_limits(path: Path, text: str) -> None:
    """Checked on the parser's events, before a tree is built: that recurses in C, and a deep one can crash."""
    # Sizes are in characters, with every alias written out. An alias inside its own anchor would be endless.
    size = 0.0
    anchored: dict[str | None, float] = {}
    opened: list[tuple[str | None, float]] = []
    for event in yaml.parse(text, Loader=_Loader):
        if isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = max(len(event.value), 1)
            size += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            anchored[event.anchor] = math.inf
            size += 1
            if len(opened) > limits.NESTING:
                raise too_deep(place(path, event))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = opened.pop()
            anchored[anchor] = size - size_before
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 0)
            if size > limits.SMALL_FILE:
                fault = "stands inside its own anchor, so it takes" if size == math.inf else "takes"
                raise BadInputError(
                    f"{place(path, event)}: the alias *{event.anchor} {fault} the file past the limit of "
                    f"{limits.SMALL_FILE // limits.MEGABYTE} MB once it is written out; remove it."
                )


def place(path: Path, node: yaml.Node | yaml.Event) -> str:
    return f"{path}:{node.start_mark.line + 1 if node.start_mark else 1}"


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
    """A file of the package as plain data. All but `true`, `false` and whole numbers is text, so `no` stays a word."""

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

    root = compose(path, is_ours=True)
    return None if root is None else plain(root)
