"""Which calls a handler sees: its group's matcher, and the permission rule in its own `if`."""

import re
from pathlib import Path

from harness_retro.harness.hooks import Handler, HookInput
from harness_retro.harness.permission_rules import ALIASES, PermissionRule, Places, wildcard_matches
from harness_retro.shell import parser


def sees(handler: Handler, call: HookInput, root: Path, home: Path) -> bool:
    """`root` is the project's folder. Where the `if` cannot be judged it matches, as it does in the client."""
    if not any(handler.matcher.search(name) for name in (call.tool_name, ALIASES.get(call.tool_name, call.tool_name))):
        return False
    if not handler.condition:
        return True
    if (rule := PermissionRule.parse(handler.condition)) is None or not rule.names(call.tool_name):
        return False
    if rule.pattern and call.tool_name == "Bash":
        return _command_matches(rule.pattern, str(call.tool_input.get("command") or ""))
    return rule.matches_input(call.tool_name, call.tool_input, Places(call.cwd, str(root), str(home))) is not False


def _command_matches(pattern: str, line: str) -> bool:
    """One matching command of the line is enough. A line that cannot be judged without running it matches."""
    names_arguments = len(re.sub(r"[ :]\*$", "", pattern).split()) > 1
    is_expanded = re.search(r"\$[\w({]|`", re.sub(r"'[^']*'", "", line)) is not None
    if not parser.is_well_formed(line) or (names_arguments and is_expanded):
        return True
    spellings = (text for command in parser.commands(line, "/") for text in (command.as_typed, " ".join(command.words)))
    return any(wildcard_matches(pattern, text) for text in (line.strip(), *spellings))
