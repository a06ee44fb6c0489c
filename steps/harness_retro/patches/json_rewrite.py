"""Gives a JSON text a new value by the fewest edits, so that the rest keeps its layout."""

from typing import Any

from harness_retro.patches import json_text

_Keys = tuple[str | int, ...]


def rewritten(text: str, wanted: Any) -> str:
    """A member that is added to an object or a list may come first in it: see `json_text.with_added`."""
    return _rewritten(text if text.strip() else "{}\n", (), wanted)


def _rewritten(text: str, keys: _Keys, wanted: Any) -> str:
    old = _node_at(text, keys).value
    if old == wanted:
        return text
    if isinstance(old, dict) and isinstance(wanted, dict):
        return _with_members(text, keys, old, wanted)
    if isinstance(old, list) and isinstance(wanted, list):
        return _with_items(text, keys, old, wanted)
    return json_text.with_replaced(text, _node_at(text, keys), wanted)


def _with_members(text: str, keys: _Keys, old: dict[str, Any], wanted: dict[str, Any]) -> str:
    for key, value in wanted.items():
        if key not in old:
            text = json_text.with_added(text, _node_at(text, keys), value, key)
        elif old[key] != value:
            text = _rewritten(text, (*keys, key), value)
    for key in old.keys() - wanted.keys():
        text = json_text.without(text, _node_at(text, keys), key)
    return text


def _with_items(text: str, keys: _Keys, old: list[Any], wanted: list[Any]) -> str:
    """An item that must go is edited into one that is missing, while there are both."""
    missing, spare = list(wanted), []
    for index, item in enumerate(old):
        if item in missing:
            missing.remove(item)
        else:
            spare.append(index)
    for index, item in zip(spare, missing, strict=False):
        text = _rewritten(text, (*keys, index), item)
    for index in reversed(spare[len(missing) :]):
        text = json_text.without(text, _node_at(text, keys), index)
    for item in missing[len(spare) :]:
        text = json_text.with_added(text, _node_at(text, keys), item)
    return text


def _node_at(text: str, keys: _Keys) -> json_text.Node:
    """Each edit moves what follows it, so the text is parsed anew."""
    node = json_text.parse(text)
    for key in keys:
        node = node.children[key]
    return node
