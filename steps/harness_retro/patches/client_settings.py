"""The edits of the client's settings file."""

import json
from collections.abc import Iterator, Sequence

from harness_retro.checks import registration
from harness_retro.core.files import json_fault
from harness_retro.patches import edits, json_text
from harness_retro.patches.edits import PlaceChangedError
from harness_retro.patches.json_text import Node


def edited(text: str, edit: edits.SettingsEdit) -> str:
    text = text if text.strip() else "{}\n"
    try:
        json.loads(text)
        root = json_text.parse(text)
    except json.JSONDecodeError as error:
        fault = json_fault(error)
        raise PlaceChangedError(f"is not valid JSON at line {fault.lineno} ({fault.msg})") from None
    except (RecursionError, ValueError):
        raise PlaceChangedError("has a value that is too deep or too long") from None
    match edit:
        case edits.RegisterGuard():
            if isinstance(root.value, dict) and root.value.get("disableAllHooks") is True:
                raise PlaceChangedError("turns all hooks off")
            return _with_value(text, root, ["hooks", "PreToolUse"], [registration.ENTRY])
        case edits.AddPermission():
            return _with_value(text, root, ["permissions", edit.effect], [edit.rule])
        case edits.SetVariable():
            return _with_value(text, root, ["env", edit.name], edit.value)
    return _with_hook_edited(text, root, edit)


def _with_value(text: str, node: Node, keys: Sequence[str], value: str | list[object]) -> str:
    """A list's one item is added to the list that is there. Objects on the way are made if they are missing."""
    for depth, key in enumerate(keys):
        if not isinstance(node.value, dict):
            raise PlaceChangedError(f"has no object where '{key}' belongs")
        if key not in node.children:
            nested: object = value
            for inner in reversed(keys[depth + 1 :]):
                nested = {inner: nested}
            return json_text.with_added(text, node, nested, key)
        node = node.children[key]
    if isinstance(value, list) and isinstance(node.value, list):
        return text if value[0] in node.value else json_text.with_added(text, node, value[0])
    if node.value != value:
        raise PlaceChangedError(f"has another value under '{'.'.join(keys)}'")
    return text


def _with_hook_edited(text: str, root: Node, edit: edits.HookEdit) -> str:
    same = [it for it in _handlers(root, edit.event) if str(it[2].value.get("command")).strip() == edit.command]
    found = next((it for it in same if str(it[1].value.get("matcher") or "").strip() == edit.matcher), None)
    if found is None:
        is_mended = isinstance(edit, edits.MendMatcher) and any(it[1].value.get("matcher") == edit.tools for it in same)
        if is_mended or (isinstance(edit, edits.RemoveHook) and not same):
            return text
        raise PlaceChangedError(f"no longer has that {edit.event} hook")
    index, group, handler = found
    handlers = group.children["hooks"]
    if isinstance(edit, edits.MendMatcher):
        # From the end of the text to its start, so that the places of the others hold.
        for node in sorted([group.children["matcher"], *handlers.children.values()], key=lambda it: -it.start):
            if isinstance(node.value, str):
                text = json_text.with_replaced(text, node, edit.tools)
            elif edit.condition and "if" not in node.children:
                text = json_text.with_added(text, node, edit.condition, "if")
        return text
    if isinstance(edit, edits.RunHookInBackground):
        return text if "async" in handler.children else json_text.with_added(text, handler, True, "async")
    if len(handlers.children) > 1:
        return json_text.without(text, handlers, next(key for key, it in handlers.children.items() if it is handler))
    return json_text.without(text, root.children["hooks"].children[edit.event], index)


def _handlers(root: Node, event: str) -> Iterator[tuple[str | int, Node, Node]]:
    """Each with its group, and the group's place in the event's list."""
    groups = root.children["hooks"].children.get(event) if "hooks" in root.children else None
    for index, group in groups.children.items() if groups else ():
        for handler in group.children["hooks"].children.values() if "hooks" in group.children else ():
            if isinstance(handler.value, dict):
                yield index, group, handler
