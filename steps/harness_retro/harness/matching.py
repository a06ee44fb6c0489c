"""Which calls a handler sees: its group's matcher, and the permission rule in its own `if`."""

import re

from harness_retro.harness import powershell
from harness_retro.harness.hooks import Handler
from harness_retro.harness.permission_rules import ALIASES, PermissionRule, wildcard_matches
from harness_retro.harness.permissions import Request
from harness_retro.shell import parser


def is_for_tool(handler: Handler, tool: str) -> bool:
    return any(handler.matcher.search(name) for name in (tool, ALIASES.get(tool, tool)))


def sees(handler: Handler, request: Request) -> bool:
    """Where the `if` cannot be judged it matches, as it does in the client."""
    if not is_for_tool(handler, request.tool):
        return False
    if not handler.condition:
        return True
    if (rule := PermissionRule.parse(handler.condition)) is None or not rule.names(request.tool):
        return False
    if rule.pattern and request.tool in ("Bash", "PowerShell"):
        return _command_matches(rule.pattern, request)
    return rule.matches_input(request.tool, request.input, request.places) is not False


def _command_matches(pattern: str, request: Request) -> bool:
    """One matching command of the line is enough. A line that cannot be judged without running it matches."""
    line, names_arguments = request.line, len(re.sub(r"[ :]\*$", "", pattern).split()) > 1
    if names_arguments and re.search(r"\$[\w({]|`", re.sub(r"'[^']*'", "", line)):
        return True
    if request.tool == "PowerShell":
        return any(wildcard_matches(powershell.canonical(pattern), text) for text in powershell.commands_in(line))
    spellings = (text for command in request.commands for text in (command.as_typed, " ".join(command.words)))
    return any(wildcard_matches(pattern, it) for it in (line.strip(), *spellings)) or not parser.is_well_formed(line)
