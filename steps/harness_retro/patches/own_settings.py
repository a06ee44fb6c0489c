"""Adds a check to the harness's settings file, and leaves its comments and its layout as they are."""

import json
from pathlib import Path

import yaml

from harness_retro.checks.counts import Written
from harness_retro.checks.reading import checks_node, written_checks
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import printable
from harness_retro.patches.edits import AddCheck, PlaceChangedError


def with_check(text: str, edit: AddCheck) -> str:
    node, checks = _read(text, edit.file)
    if edit.name in checks:
        if checks[edit.name] != edit.written:
            raise PlaceChangedError(f"has another check named {edit.name}")
        return text
    result = _inserted(text if text.endswith("\n") or not text else f"{text}\n", node, edit)
    # YAML has many layouts, and this proves that the one at hand was understood.
    if _read(result, edit.file)[1] != checks | {edit.name: edit.written}:
        raise PlaceChangedError("is laid out so that the check cannot be put in")
    return result


def check_lines(name: str, written: Written, step: str = "  ") -> list[str]:
    return [f"{name}:", *(f"{step}{key}: {_value(value)}" for key, value in written.items())]


def _inserted(text: str, node: yaml.Node | None, edit: AddCheck) -> str:
    def block(indent: str) -> str:
        return "".join(f"{indent}{line}\n" for line in check_lines(edit.name, edit.written))

    if node is None:
        gap = "\n" if text.strip() else ""
        return f"{text}{gap}checks:\n{block('  ')}"
    start, end = node.start_mark.index, node.end_mark.index
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1
    if not isinstance(node, yaml.MappingNode) or not node.value:
        key_line = text[line_start:start]
        indent = key_line[: len(key_line) - len(key_line.lstrip())] + "  "
        return text[:start].rstrip(" ") + text[end:line_end] + block(indent) + text[line_end:]
    if node.flow_style:
        fields = ", ".join(check_lines(edit.name, edit.written, "")[1:])
        return f"{text[: start + 1]}{edit.name}: {{{fields}}}, {text[start + 1 :]}"
    # Above the comment that the first check may have.
    above = text[:line_start].splitlines(keepends=True)
    while above and above[-1].lstrip().startswith("#"):
        line_start -= len(above.pop())
    return text[:line_start] + block(" " * node.start_mark.column) + text[line_start:]


def _value(value: str | list[str]) -> str:
    """JSON's way to write a text is YAML's too."""
    plain = value[0] if isinstance(value, list) and len(value) == 1 else value
    return printable(json.dumps(plain, ensure_ascii=False)).decode()


def _read(text: str, file: str) -> tuple[yaml.Node | None, dict[str, Written]]:
    try:
        # The loader in C counts its places in another way.
        node = checks_node(Path(file), yaml.compose(text, Loader=yaml.SafeLoader))
        return node, written_checks(Path(file), node) if node else {}
    except (yaml.YAMLError, BadInputError, RecursionError):
        raise PlaceChangedError("cannot be read with the check in it") from None
