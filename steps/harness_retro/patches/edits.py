"""The edits that a patch can consist of. None of them can allow a call: there is no edit for an `allow` rule.

An edit says what it wants and not at which offset, so the patches of one retro can be applied in any order.
"""

from typing import Literal

from msgspec import Struct

from harness_retro.checks.check import SETTINGS_FILE
from harness_retro.checks.counts import Written

CLIENT_SETTINGS = ".claude/settings.json"
_OWN_SETTINGS = (CLIENT_SETTINGS, ".claude/settings.local.json")


class _Edit(Struct, frozen=True, tag=True, kw_only=True):
    # As a place names it.
    file: str


class AddCheck(_Edit, frozen=True, kw_only=True):
    file: str = SETTINGS_FILE
    name: str
    written: Written


class RegisterGuard(_Edit, frozen=True, kw_only=True):
    file: str = CLIENT_SETTINGS


class AddPermission(_Edit, frozen=True, kw_only=True):
    file: str = CLIENT_SETTINGS
    effect: Literal["ask", "deny"]
    rule: str


class SetVariable(_Edit, frozen=True, kw_only=True):
    """Under `env`. Other variables could start a program or lift a limit, so these are all."""

    file: str = CLIENT_SETTINGS
    name: Literal["CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"]
    value: str


class _HookEdit(_Edit, frozen=True, kw_only=True):
    event: str
    matcher: str
    command: str


class RunHookInBackground(_HookEdit, frozen=True, kw_only=True):
    pass


class RemoveHook(_HookEdit, frozen=True, kw_only=True):
    pass


class MendMatcher(_HookEdit, frozen=True, kw_only=True):
    tools: str
    # For the handlers' `if`, so that they see no more calls than was meant. Empty if the tools are enough.
    condition: str


class KeepLine(_Edit, frozen=True, kw_only=True):
    """Changes nothing. The patch rests on this line, and holds only while the file has it."""

    text: str


class ReplaceInLine(_Edit, frozen=True, kw_only=True):
    line: int
    # The whole line, by which it is found if it has moved.
    text: str
    old: str
    new: str


class AddLine(_Edit, frozen=True, kw_only=True):
    """An item of a list at the end of a document."""

    # A rule gives the name of one of its phrases here, and the step `patches` puts the words in its place.
    text: str
    values: dict[str, str] = {}
    heading: str = ""


class AddImport(_Edit, frozen=True, kw_only=True):
    imported: str


class AddCommand(_Edit, frozen=True, kw_only=True):
    # In the owner's words.
    request: str
    is_for_the_owner_alone: bool
    # A number in it that differs from time to time, and becomes the command's argument.
    varying: str = ""


HookEdit = RunHookInBackground | RemoveHook | MendMatcher
SettingsEdit = RegisterGuard | AddPermission | SetVariable | HookEdit
Edit = AddCheck | SettingsEdit | KeepLine | ReplaceInLine | AddLine | AddImport | AddCommand


class PlaceChangedError(Exception):
    """The file is not as the edit expects. The message is the rest of a sentence that begins with the file."""


def is_own_settings(file: str) -> bool:
    """The user's and a plugin's settings are no part of the working tree."""
    return file in _OWN_SETTINGS
