"""pipeline.yaml as typed data."""

import importlib
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct, field

from harness_retro.core import yaml_file
from harness_retro.core.code import PACKAGE
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import check_schema
from harness_retro.core.settings import SettingsTree
from harness_retro.core.text import suggest

SCHEMA = 1
_Declared = TypeVar("_Declared")
_FIELD_NAMES = {"in": "inputs", "out": "outputs"}


class Param(Struct, frozen=True):
    name: str
    help: str = ""
    default: str | None = None
    # An environment variable that takes the place of the default.
    env: str | None = None
    choices: list[str] = field(default_factory=list)
    # On or off.
    switch: bool = False


class File(Struct, frozen=True):
    name: str
    path: str = ""
    # It belongs in git: `clean` leaves it alone.
    kept: bool = False
    # Its step may leave it unwritten.
    optional: bool = False
    # No step produces it.
    given: bool = False
    # Printed at the end of a run whose last step writes it.
    shown: bool = False
    # `module:function` that reads it, called before any step runs so that a broken file changes nothing.
    check: str | None = None


class StepSpec(Struct, frozen=True):
    name: str
    doc: str = ""
    always: bool = False
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    # `module:function` that lists further inputs, for files that other files name.
    finds: str | None = None
    # Files whose producers must run first, though their content is not used.
    after: list[str] = field(default_factory=list)
    # Files that the step may touch, which neither order it nor make it stale.
    side: list[str] = field(default_factory=list)
    # Working files in which the step keeps, session by session, what it need not work out again.
    memo: list[str] = field(default_factory=list)
    # Files that make the step stale while they exist, and are removed when it succeeds.
    clears: list[str] = field(default_factory=list)
    params: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)

    @property
    def module(self) -> str:
        return f"{PACKAGE.name}.steps.{self.name}"

    @property
    def files(self) -> list[str]:
        return [*self.inputs, *self.outputs, *self.side, *self.memo, *self.clears]


class Pipeline(Struct, frozen=True):
    source: Path
    params: dict[str, Param]
    folders: dict[str, str]
    files: dict[str, File]
    steps: dict[str, StepSpec]
    # The default settings, word lists included.
    rules: SettingsTree
    # Settings that a harness cannot override.
    user_only: list[str]
    # By the path of a list in `rules`: `module:function` that says what is wrong with an item, if anything.
    checked_items: dict[str, str]
    # By a setting whose keys the owner chooses: `module:function` that reads it. Only a harness may set it.
    read_by: dict[str, str]


def function_named(reference: str) -> Any:
    module, _, function = reference.partition(":")
    return getattr(importlib.import_module(f"{PACKAGE.name}.{module}"), function)


def default_source() -> Path:
    """A wheel has the file inside the package; a checkout has it at the top."""
    inside = PACKAGE / "pipeline.yaml"
    return inside if inside.exists() else PACKAGE.parent.parent / "pipeline.yaml"


def read_pipeline(source: Path) -> Pipeline:
    data = yaml_file.load(source)
    sections = ("params", "folders", "files", "steps", "rules")
    for section in sections:
        if not isinstance(data, dict) or not isinstance(data.get(section), dict):
            raise BadInputError(f"{source}: the section '{section}' is missing or is no mapping; restore it.")
    check_schema(data.get("schema"), SCHEMA, source)
    for unknown in data.keys() - {"schema", "user_only", "word_lists", "checked_items", "read_by", *sections}:
        raise BadInputError(f"{source}: unknown section '{unknown}'; {suggest(unknown, sections)}")
    return Pipeline(
        source,
        _declared(Param, data["params"], f"{source}: parameter"),
        data["folders"],
        _declared(File, data["files"], f"{source}: file"),
        _declared(StepSpec, data["steps"], f"{source}: step"),
        _with_word_lists(data["rules"], data.get("word_lists")),
        data.get("user_only", []),
        data.get("checked_items", {}),
        data.get("read_by", {}),
    )


def _with_word_lists(rules: SettingsTree, folder: str | None) -> SettingsTree:
    for path in sorted(Path(folder.format(package=PACKAGE)).glob("*.yaml")) if folder else ():
        _add_lists(rules, yaml_file.load(path), path)
    return rules


def _add_lists(tree: SettingsTree, lists: object, path: Path) -> None:
    if not isinstance(lists, dict):
        raise BadInputError(f"{path}: a word list file holds only lists, under the keys that they have in `rules`.")
    for key, value in lists.items():
        if isinstance(value, list):
            tree[key] = [*tree.get(key, []), *value]
        else:
            _add_lists(tree.setdefault(key, {}), value, path)


def _declared(kind: type[_Declared], entries: SettingsTree, place: str) -> dict[str, _Declared]:
    blank: Any = kind
    keys = {key: key for key in blank.__struct_fields__ if key not in ("name", *_FIELD_NAMES.values())}
    keys |= _FIELD_NAMES if kind is StepSpec else {}
    declared = {}
    for name, entry in entries.items():
        if not isinstance(entry, dict):
            raise BadInputError(f"{place} '{name}' must be a mapping with keys among: {', '.join(keys)}.")
        for key, value in entry.items():
            if key not in keys:
                raise BadInputError(f"{place} '{name}' has the unknown key '{key}'; {suggest(key, keys)}")
            default = getattr(blank(name), keys[key])
            if not isinstance(value, wanted := str if default is None else type(default)):
                raise BadInputError(f"{place} '{name}': write '{key}' as a {wanted.__name__}.")
        declared[name] = blank(name, **{keys[key]: value for key, value in entry.items()})
    return declared
