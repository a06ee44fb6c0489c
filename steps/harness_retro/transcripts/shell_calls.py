"""What a shell call reads and which codegraph commands it runs.

This is taken from the command as it was typed, because redaction may swallow a path that follows `token:`.
"""

import re
from dataclasses import dataclass, field

from harness_retro.core import paths, shell
from harness_retro.transcripts.read_commands import paths_read

# Lines without any of these need no parsing.
_WORTH_PARSING = re.compile(r"grep|codegraph|\b(?:rg|find|cat|head|sed)\b")
_PACKAGE_RUNNERS = {"npx", "bunx", "pnpm", "uvx"}
# Folders that the shell would have expanded.
_TOP = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)")
_HERE = re.compile(r"\$\{?PWD\b\}?|\$\(pwd\)")
_HOME = re.compile(r"\$\{?HOME\b\}?")


@dataclass
class ShellCall:
    reads: list[str] = field(default_factory=list)
    codegraph: list[str] = field(default_factory=list)


def examine(line: str, cwd: str, session_folder: str) -> ShellCall:
    if not _WORTH_PARSING.search(line):
        return ShellCall()
    line = _HOME.sub("~", _HERE.sub(".", _TOP.sub(lambda _: session_folder.replace("\\", "/"), line)))
    commands = list(shell.commands(line, cwd))
    reads = (paths.join(command.folder, path) for command in commands for path in paths_read(command))
    subcommands = set(map(_codegraph_subcommand, commands))
    return ShellCall(list(dict.fromkeys(reads)), [name for name in ("init", "explore") if name in subcommands])


def _codegraph_subcommand(command: shell.Command) -> str | None:
    words = [word for word in command.words if not word.startswith("-")]
    if command.program in _PACKAGE_RUNNERS:
        words = [word for word in words[1:] if word not in ("dlx", "exec")]
    is_codegraph = len(words) > 1 and paths.file_name(words[0]).partition("@")[0] == "codegraph"
    return words[1] if is_codegraph else None
