"""An owner's overrides of settings and parameter defaults, checked against the shape of what they override."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import platformdirs
import yaml
from msgspec import Struct, field

from harness_retro.core import yaml_file
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema
from harness_retro.core.settings import SettingsTree
from harness_retro.core.text import suggest
from harness_retro.engine.pipeline import Pipeline, function_named

SCHEMA = 1


class Given(Struct, frozen=True):
    """A parameter's text, where it was written, and the folder that a relative path starts from."""

    text: str
    place: str
    base: Path


class Overrides(Struct):
    """The defaults with the settings files applied so far."""

    rules: SettingsTree
    params: dict[str, Given] = field(default_factory=dict)


def home() -> Path:
    named = os.environ.get("HARNESS_RETRO_HOME")
    return Path(os.path.expanduser(named)) if named else platformdirs.user_data_path("harness-retro", appauthor=False)


def user_settings(own_home: Path, pipeline: Pipeline) -> Overrides:
    """The user's own file over pipeline.yaml, and nothing of any harness."""
    settings = Overrides(dict(pipeline.rules))
    apply_file(settings, own_home / "settings.yaml", own_home, pipeline, is_users=True)
    return settings


def apply_file(settings: Overrides, path: Path, base: Path, pipeline: Pipeline, is_users: bool = False) -> None:
    """Mappings merge key by key; a list or a single value replaces the one before."""
    root = yaml_file.compose(path) if path.exists() else None
    if root is None or yaml_file.is_null(root):
        return
    for key, node in _top_level(path, root):
        name, place = key.value, yaml_file.place(path, key)
        if name in pipeline.user_only and not is_users:
            raise BadInputError(
                f"{place}: '{name}' cannot be set by a harness, which anyone may have written; "
                f"move it to your own {home() / 'settings.yaml'}."
            )
        if name in pipeline.read_by:
            if is_users:
                raise BadInputError(f"{place}: '{name}' belongs to one harness; move it to that harness's settings.")
            settings.rules[name] = function_named(pipeline.read_by[name])(path, node)
        elif name in pipeline.rules:
            settings.rules[name] = _override(settings.rules[name], node, name, path, pipeline.checked_items)
        elif name not in pipeline.params:
            known = [*pipeline.params, *pipeline.rules, "params", "rules", "schema"]
            raise BadInputError(f"{place}: unknown setting '{name}'; {suggest(name, known)}")
        elif not yaml_file.is_null(node):
            is_list = name in ("claude_dir", "also") and isinstance(node, yaml.SequenceNode)
            text = ",".join(_override([], node, name, path)) if is_list else _override("", node, name, path)
            if text or name != "also":
                settings.params[name] = Given(text, f"{place}: {name}", base)
            else:
                settings.params.pop(name, None)


def _top_level(path: Path, root: yaml.Node) -> Iterator[tuple[yaml.ScalarNode, yaml.Node]]:
    """Keys may also stand under `rules:` or `params:`, as they do when copied from pipeline.yaml."""
    entries = list(_mapping(path, root, "the file"))
    for key, node in entries:
        if key.value == "schema":
            check_schema(_override(SCHEMA, node, "schema", path), SCHEMA, yaml_file.place(path, key))
    seen = {"schema"}
    for outer, content in entries:
        for key, node in (
            _mapping(path, content, outer.value) if outer.value in ("rules", "params") else [(outer, content)]
        ):
            if key.value not in seen:
                seen.add(key.value)
                yield key, node
            elif key.value != "schema":
                raise BadInputError(f"{yaml_file.place(path, key)}: '{key.value}' is set twice; keep one of them.")


def _mapping(path: Path, node: yaml.Node, name: str) -> Iterator[tuple[yaml.ScalarNode, yaml.Node]]:
    if isinstance(node, yaml.MappingNode):
        return yaml_file.entries(path, node)
    if yaml_file.is_null(node):
        return iter(())
    raise BadInputError(
        f"{yaml_file.place(path, node)}: {name} must hold keys and values; "
        "write `key: value`, with a space after the colon."
    )


def _override(default: Any, node: yaml.Node, name: str, path: Path, checks: Mapping[str, str] | None = None) -> Any:
    """The default's type says how to read the node, so `no` in a word list stays a word."""
    place = yaml_file.place(path, node)
    if isinstance(default, dict):
        merged = dict(default)
        for key, value in _mapping(path, node, f"'{name}'"):
            inner = f"{name}.{key.value}"
            if key.value not in default:
                raise BadInputError(
                    f"{yaml_file.place(path, key)}: unknown setting '{inner}'; {suggest(key.value, default)}"
                )
            merged[key.value] = _override(default[key.value], value, inner, path, checks)
        return merged
    if default is None and yaml_file.is_null(node):
        return None
    # A default of nothing stands for a list that the code chooses.
    if default is None or isinstance(default, list):
        if not isinstance(node, yaml.SequenceNode):
            raise BadInputError(f"{place}: '{name}' must be a list; write it as [one, two], or [] for none.")
        return [_item(item, name, path, (checks or {}).get(name)) for item in node.value]
    if not isinstance(node, yaml.ScalarNode):
        raise BadInputError(f"{place}: '{name}' must be a single value; put it in single quotes.")
    text = "" if yaml_file.is_null(node) else str(node.value)
    if isinstance(default, int):
        if not re.fullmatch(r"[0-9]{1,9}", text.strip()):
            raise BadInputError(f"{place}: '{name}' must be a whole number, not '{text}'; the default is {default}.")
        return int(text)
    return text


def _item(node: yaml.Node, name: str, path: Path, check: str | None) -> str:
    place = yaml_file.place(path, node)
    if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
        raise BadInputError(f"{place}: each item of '{name}' must be text; put it in single quotes.")
    text: str = node.value
    if check and (fault := function_named(check)(text)):
        raise BadInputError(f"{place}: '{name}': {fault}")
    if name.endswith("patterns"):
        try:
            matches_nothing = re.compile(text).fullmatch("")
        except (re.error, OverflowError, RecursionError, ValueError) as error:
            raise BadInputError(
                f"{place}: a pattern of '{name}' is no regular expression ({error}); mend it."
            ) from None
        if matches_nothing:
            raise BadInputError(f"{place}: a pattern of '{name}' matches empty text; make it stricter.")
    return text
