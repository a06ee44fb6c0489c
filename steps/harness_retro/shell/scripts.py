"""Names the script that a shell line runs."""

import re

from harness_retro.core import paths
from harness_retro.shell import parser

_INTERPRETER = re.compile(r"(?:(?:ba|z|da)?sh|python[\d.]*|node|bun|deno|tsx|npx|uvx?|ruby|perl|php|pwsh|powershell)")
_SCRIPT = re.compile(r".+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|cmd|bat)")
# Programs that a line may run around its script.
_HELPERS = {"cd", "jq", "echo", "printf", "test", "grep", "exit", "cat", "hook", "source", ".", "true", "false"}


def script_name(command: str) -> str | None:
    """The file name of the script that a hook's command runs; None for inline shell code."""
    # Backslashes before a name are a Windows path's, which the shell parser would drop.
    command = re.sub(r"\\(?=[\w.])", "/", command)
    programs = []
    for simple in parser.commands(command, "/"):
        if _INTERPRETER.fullmatch(simple.program):
            arguments = [
                word for word in simple.words[1:] if not word.startswith("-") and " " not in paths.file_name(word)
            ]
            scripts = [word for word in arguments if _SCRIPT.fullmatch(word)] or [w for w in arguments if "/" in w]
            if scripts:
                return paths.file_name(scripts[0])
        elif simple.program not in _HELPERS:
            if "/" in simple.words[0] or _SCRIPT.fullmatch(simple.program):
                return simple.program
            programs.append(simple.program)
    is_one_program = len(programs) == 1 and not set(command) & set("|;&")
    return programs[0] if is_one_program else None
