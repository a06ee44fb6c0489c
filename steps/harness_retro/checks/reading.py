"""Reads the `checks` of a settings file, and says what is wrong with one."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast

import yaml

from harness_retro.checks.check import Check, Kind
from harness_retro.checks.counts import Written
from harness_retro.checks.patterns import pattern_fault, pattern_of
from harness_retro.core import yaml_file
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import one_line, suggest

_KINDS: tuple[Kind, ...] = ("never", "before", "after")
_PATTERNS = (*_KINDS, "needs", "instead")
_LISTS = (*_PATTERNS, "after_edits_to", "on_branch", "outside")
_KEYS = (*_LISTS, "with", "without", "says", "source")
_ONLY_WITH = {"needs": ("before", "after"), "instead": ("never",), "after_edits_to": ("before",)}
_EXAMPLE = 'no-npm: {never: "Bash(npm *)", says: "Use pnpm."}'
_NAME = re.compile(r"\w[\w-]{0,59}")


def read_checks(settings_file: Path) -> list[Check]:
    """The rest of the file is not looked at, so a fault there does not turn the guard off."""
    root = yaml_file.compose(settings_file) if settings_file.exists() else None
    node = checks_node(settings_file, root)
    return checks_from(written_checks(settings_file, node)) if node else []


def checks_node(path: Path, root: yaml.Node | None) -> yaml.Node | None:
    """Like any setting, it may also stand under `rules`."""
    keys = {key.value: node for key, node in yaml_file.entries(path, root)} if type(root) is yaml.MappingNode else {}
    return keys.get("checks") or (checks_node(path, keys["rules"]) if "rules" in keys else None)


def written_checks(path: Path, node: yaml.Node) -> dict[str, Written]:
    if yaml_file.is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise BadInputError(f"{yaml_file.place(path, node)}: 'checks' must name each check, as in {_EXAMPLE}")
    return {key.value: _written(path, key, value) for key, value in yaml_file.entries(path, node)}


def checks_from(written: Mapping[str, Written]) -> list[Check]:
    return [check_from(name, fields) for name, fields in written.items()]


def check_from(name: str, written: Written) -> Check:
    def listed(key: str) -> list[str]:
        return cast(list[str], written.get(key, []))

    kind = next(it for it in _KINDS if it in written)
    return Check(
        name=name,
        kind=kind,
        calls=list(map(pattern_of, listed(kind))),
        needs=list(map(pattern_of, listed("needs"))),
        instead=list(map(pattern_of, listed("instead"))),
        edits=[pattern_of(f"Edit({glob})")._replace(written=glob) for glob in listed("after_edits_to")],
        with_text=str(written.get("with", "")),
        without_text=str(written.get("without", "")),
        branches=listed("on_branch"),
        outside=[posixpath.normpath(it.replace("\\", "/")).strip("/") for it in listed("outside")],
        says=str(written.get("says", "")),
        source=str(written.get("source", "")),
    )


def _written(path: Path, name: yaml.ScalarNode, node: yaml.Node) -> Written:
    def refused(at: yaml.Node, fault: str) -> BadInputError:
        return BadInputError(f"{yaml_file.place(path, at)}: the check '{name.value}' {fault}")

    if not _NAME.fullmatch(name.value):
        raise refused(name, "needs a name of up to 60 letters, digits and dashes.")
    if not isinstance(node, yaml.MappingNode):
        raise refused(name, f"must hold keys and values, as in {_EXAMPLE}")
    written = Written()
    for key, value in yaml_file.entries(path, node):
        if key.value not in _KEYS:
            is_cut_off = node.flow_style and yaml_file.is_null(value)
            remedy = "put text that holds a comma in quotes." if is_cut_off else suggest(key.value, _KEYS)
            raise refused(key, f"has the unknown key '{key.value}'; {remedy}")
        items = value.value if isinstance(value, yaml.SequenceNode) and key.value in _LISTS else [value]
        for item in items or [value]:
            if fault := _item_fault(key.value, item):
                raise refused(item, fault)
        # A pattern that was pasted from a page may have no-break spaces, and would never match.
        written[key.value] = [one_line(it.value) for it in items] if key.value in _LISTS else value.value
    if fault := _shape_fault(written):
        raise refused(name, fault)
    return written


def _item_fault(key: str, item: yaml.Node) -> str | None:
    if not isinstance(item, yaml.ScalarNode) or not item.value.strip():
        return f"needs text under '{key}'; write it in single quotes."
    fault = _value_fault(key, item.value)
    return f"cannot be used: '{item.value}' {fault}." if fault else None


def _value_fault(key: str, text: str) -> str | None:
    if key in _PATTERNS:
        return pattern_fault(one_line(text))
    if key == "after_edits_to":
        is_a_rule = re.match(r"(?:Edit|Write)\(", one_line(text))
        return "must be a bare glob, such as **/*.rs" if is_a_rule else pattern_fault(f"Edit({one_line(text)})")
    if key in ("with", "without"):
        if "\b" in text:
            return "holds a backspace, which is what \\b means in double quotes; use single ones"
        try:
            re.compile(text)
        except (re.error, OverflowError, RecursionError) as error:
            return f"is no regular expression ({error}); mend it"
    return None


def _shape_fault(written: Written) -> str | None:
    kinds = [it for it in _KINDS if it in written]
    if len(kinds) != 1:
        return "must have exactly one of 'never', 'before' and 'after'."
    if kinds != ["never"] and "needs" not in written:
        return f"lacks 'needs'; name the call that must come {kinds[0]} that one."
    for key, allowed in _ONLY_WITH.items():
        if key in written and kinds[0] not in allowed:
            return f"has '{key}', which goes only with '{' or '.join(allowed)}'; remove it."
    return None
