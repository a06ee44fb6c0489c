"""JSON files and front matter as values that know their lines. A value of the wrong shape reads as an empty one."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from msgspec import Struct

from harness_retro.core import limits
from harness_retro.core.files import json_fault
from harness_retro.harness.contents import Scope, Unread
from harness_retro.harness.files import Files, Text

_JSON_TOKEN = re.compile(r'"(?>[^"\\]|\\.)*+"|[{}\[\]]|[^\s,:"{}\[\]]+')
_FIELD = re.compile(r"""["']?([\w-]+)["']?\s*:(?:\s+(.*))?""")
# The fields that the client needs as lists or objects.
_STRUCTURED = ("hooks", "paths")
_OPENING_LINES = 10


class Value(Struct, frozen=True):
    # Numbers and truth values are kept as they were written.
    content: "str | list[Value] | dict[str, Value] | None" = None
    line: int = 0

    def __getitem__(self, key: str) -> "Value":
        return self.fields.get(key, Value())

    def __bool__(self) -> bool:
        return self.content is not None

    @property
    def fields(self) -> "dict[str, Value]":
        return self.content if isinstance(self.content, dict) else {}

    @property
    def items(self) -> "list[Value]":
        return self.content if isinstance(self.content, list) else []

    @property
    def text(self) -> str:
        # An escape may leave half a character, which no path or file can hold.
        return self.content.strip().encode(errors="replace").decode() if isinstance(self.content, str) else ""

    @property
    def texts(self) -> list[str]:
        """A list of texts, or one alone."""
        return [item.text for item in self.items or [self] if item.text]

    def is_on(self, default: bool = False) -> bool:
        return self.text.lower() in ("true", "yes", "on", "1") if self.text else default


class JsonFile(Struct, frozen=True):
    text: Text
    root: Value


def read_json_file(files: Files, path: Path, scope: Scope) -> JsonFile | None:
    """As in the client, an empty file sets nothing, and of a key that stands twice the last counts."""
    if (text := files.read(path, scope, is_settings=True)) is None:
        return None
    source = "\n".join(text.lines)
    try:
        if isinstance(json.loads(source if source.strip() else "{}"), dict):
            tokens = _tokens(text.lines)
            return JsonFile(text, _json_value(*next(tokens, ("null", 0)), tokens))
        files.note(Unread(text.file, "broken", "it must be an object"))
    except json.JSONDecodeError as error:
        fault = json_fault(error)
        files.note(Unread(text.file, "broken", fault.msg, fault.lineno))
    except (RecursionError, ValueError):
        files.note(Unread(text.file, "broken", "a value is too deep or too long"))
    return None


def _tokens(lines: list[str]) -> Iterator[tuple[str, int]]:
    return ((token, number) for number, line in enumerate(lines, start=1) for token in _JSON_TOKEN.findall(line))


def _json_value(token: str, line: int, tokens: Iterator[tuple[str, int]]) -> Value:
    """The tokens are those of valid JSON. Python's own parser does not say on which line a value stands."""
    if token not in ("{", "["):
        return Value(json.loads(token) if token[0] == '"' else None if token == "null" else token, line)
    inner = []
    while (following := next(tokens))[0] not in ("}", "]"):
        inner.append(_json_value(*following, tokens))
    if token == "[":
        return Value(inner, line)
    return Value({str(key.content): value for key, value in zip(inner[::2], inner[1::2], strict=True)}, line)


def front_matter_length(lines: list[str]) -> int:
    """In lines, with both `---`. 0 if there is none."""
    return lines.index("---", 1) + 1 if lines[0] == "---" and "---" in lines[1:] else 0


def read_front_matter(files: Files, text: Text) -> Value:
    """Field by field, and as plain text where YAML fails: the client too takes a description with a colon in it."""
    end = front_matter_length(text.lines) - 1
    if end < 0 and (opening := _misplaced_opening(text.lines)):
        files.note(Unread(text.file, "broken", "front matter must open on line 1 and be closed by ---", opening))
    starts = [(index, found) for index in range(1, end) if (found := _FIELD.fullmatch(text.lines[index]))]
    fields = {}
    for (start, found), stop in zip(starts, [*(index for index, _ in starts[1:]), end], strict=False):
        key, rest, lines = found[1], found[2] or "", text.lines[start:stop]
        if value := _yaml_field(lines, start + 1)[key]:
            fields[key] = value
        elif key in _STRUCTURED and (not rest or rest[0] in "[{"):
            files.note(Unread(text.file, "broken", f"'{key}' is not valid YAML", start + 1))
        else:
            fields[key] = Value(" ".join([rest, *map(str.strip, lines[1:])]).strip().strip("\"'"), start + 1)
    return Value(fields, 1)


def _yaml_field(lines: list[str], first_line: int) -> Value:
    try:
        # The loader in C would crash on deep nesting. This one leaves every word a word.
        return _yaml_value(yaml.compose("\n".join(lines), Loader=yaml.BaseLoader), first_line, set())
    except (yaml.YAMLError, RecursionError, ValueError):
        return Value()


def _misplaced_opening(lines: list[str]) -> int:
    """The line of a first `---` that has a field after it, or 0."""
    written = [(number, line) for number, line in enumerate(lines[:_OPENING_LINES], start=1) if line]
    is_opening = len(written) > 1 and written[0][1].strip() == "---" and _FIELD.fullmatch(written[1][1])
    return written[0][0] if is_opening else 0


def _yaml_value(node: yaml.Node | None, first_line: int, seen: set[int], depth: int = 0) -> Value:
    """A list or an object counts only where it first stands, since aliases can multiply it without end."""
    if node is None or id(node) in seen or depth > limits.NESTING:
        return Value()
    line = first_line + node.start_mark.line
    if isinstance(node, yaml.ScalarNode):
        return Value(node.value, line)
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return Value([_yaml_value(item, first_line, seen, depth + 1) for item in node.value], line)
    pairs = ((key.value, value) for key, value in node.value if isinstance(key, yaml.ScalarNode))
    return Value({key: _yaml_value(value, first_line, seen, depth + 1) for key, value in pairs}, line)
