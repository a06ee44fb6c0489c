"""A check in the form that is matched against calls. `reading.py` makes it from what the owner wrote."""

from typing import Any, Literal, NamedTuple

SETTINGS_FILE = ".claude/harness-retro.yaml"

Kind = Literal["never", "before", "after"]
# What a pattern is held against: a text such as a command or a skill's name, or a path from the repository's root,
# from the home folder or from the top of the disk. With `tool`, the tool's name is enough.
Subject = Literal["tool", "text", "path", "home-path", "whole-path"]


class Pattern(NamedTuple):
    """A permission rule, such as `Bash(git commit *)`, as regular expressions."""

    written: str
    tools: str
    subject: Subject
    expression: str
    # What any shell line that it matches has in it. Most lines lack one, and need not be parsed.
    words: list[str]
    # It names quotes, a variable or a launcher such as `sudo`, which only the slower parser keeps.
    is_as_typed: bool


class Check(NamedTuple):
    """docs/checks.md explains each part."""

    name: str
    kind: Kind
    # The calls that it is about.
    calls: list[Pattern]
    needs: list[Pattern]
    instead: list[Pattern]
    edits: list[Pattern]
    with_text: str
    without_text: str
    branches: list[str]
    outside: list[str]
    says: str
    source: str

    @property
    def patterns(self) -> list[Pattern]:
        return [*self.calls, *self.needs, *self.instead, *self.edits]

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Check":
        """JSON keeps a named tuple as a list."""
        name, kind, *groups = fields[:6]
        return cls._make([name, kind, *(list(map(Pattern._make, group)) for group in groups), *fields[6:]])
