"""Splits a PowerShell line into its commands, as far as a permission rule needs that."""

import re
from collections.abc import Iterator

# A quoted text is taken whole, so that a `;` in a commit message parts nothing.
_TOKEN = re.compile(r"""@'.*?\n'@|@".*?\n"@|'[^']*'|"(?:`.|[^"`])*"|`.|(?P<end>&&|[;|\n(){}])|.""", re.DOTALL)
# What may stand before a command's name: an assignment, or the call operator.
_LEAD = re.compile(r"^(?:\$[\w:]+\s*\+?=\s*)?(?:&\s*)?")
_ALIASES = {
    "get-childitem": ("gci", "ls", "dir"),
    "get-content": ("gc", "cat", "type"),
    "remove-item": ("ri", "rm", "del", "erase", "rd", "rmdir"),
    "copy-item": ("cpi", "cp", "copy"),
    "move-item": ("mi", "mv", "move"),
    "rename-item": ("rni", "ren"),
    "new-item": ("ni",),
    "set-location": ("sl", "cd", "chdir"),
    "select-string": ("sls",),
    "invoke-webrequest": ("iwr",),
    "invoke-restmethod": ("irm",),
    "invoke-expression": ("iex",),
    "start-process": ("saps", "start"),
    "stop-process": ("spps", "kill"),
    "get-process": ("gps", "ps"),
    "write-output": ("echo", "write"),
}
_CMDLETS = {alias: cmdlet for cmdlet, aliases in _ALIASES.items() for alias in aliases}


def commands_in(line: str) -> Iterator[str]:
    """Each in the spelling that `canonical` gives."""
    marked = "".join("\0" if token["end"] else token[0] for token in _TOKEN.finditer(line))
    commands = (_LEAD.sub("", part.strip()) for part in marked.split("\0"))
    return (canonical(command) for command in commands if command)


def canonical(command: str) -> str:
    """In lower case, and with the cmdlet in place of a common alias."""
    return re.sub(r"^\w+(?=\s|:\*$|$)", lambda name: _CMDLETS.get(name[0], name[0]), command.lower())
