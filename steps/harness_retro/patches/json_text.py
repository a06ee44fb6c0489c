"""Changes one value of a JSON text and leaves every other character as it is."""

import json
import re
from typing import Any, NamedTuple

_BLANK = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)
_DECODER = json.JSONDecoder()


class Node(NamedTuple):
    value: Any
    # With its key, if it is a member of an object.
    start: int
    value_start: int
    end: int
    # By key or by index. Of a key that stands twice the last counts, as in the client.
    children: "dict[str | int, Node]"


def parse(text: str) -> Node:
    """For a text that `json.loads` accepts."""
    start = _past_blanks(text, 0)
    return _node(text, start, start)


def with_added(text: str, parent: Node, value: object, key: str | None = None) -> str:
    """Where each member has a line, the new one comes first, so that no other line gains a comma."""
    label = "" if key is None else f"{json.dumps(key)}: "
    first, opening = min(parent.children.values(), key=lambda it: it.start, default=None), parent.value_start + 1
    if first and "\n" not in text[opening : first.start]:
        last = max(it.end for it in parent.children.values())
        return f"{text[:last]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last:]}"
    step = found[0] if (found := _INDENT.search(text)) else "  "
    outer = _indent_at(text, parent.value_start)
    inner = _indent_at(text, first.start) if first else outer + step
    added = f"\n{label}{json.dumps(value, ensure_ascii=False, indent=step)}".replace("\n", f"\n{inner}")
    if first:
        return f"{text[:opening]}{added},{text[opening:]}"
    return f"{text[:opening]}{added}\n{outer}{text[parent.end - 1 :]}"


def with_replaced(text: str, node: Node, value: object) -> str:
    return text[: node.value_start] + json.dumps(value, ensure_ascii=False) + text[node.end :]


def without(text: str, parent: Node, key: str | int) -> str:
    node, siblings = parent.children[key], parent.children.values()
    if following := [it.start for it in siblings if it.start > node.start]:
        return text[: node.start] + text[min(following) :]
    if preceding := [it.end for it in siblings if it.end < node.end]:
        return text[: max(preceding)] + text[node.end :]
    return text[: parent.value_start + 1] + text[parent.end - 1 :]


def _node(text: str, start: int, value_start: int) -> Node:
    value, end = _DECODER.raw_decode(text, value_start)
    node, position = Node(value, start, value_start, end, {}), _past_blanks(text, value_start + 1)
    while isinstance(value, dict | list) and position < end - 1:
        key, after_key = _DECODER.raw_decode(text, position) if isinstance(value, dict) else (len(node.children), 0)
        child = node.children[key] = _node(text, position, _past_blanks(text, after_key or position))
        position = _past_blanks(text, child.end)
    return node


def _past_blanks(text: str, position: int) -> int:
    found = _BLANK.match(text, position)
    return found.end() if found else position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]
