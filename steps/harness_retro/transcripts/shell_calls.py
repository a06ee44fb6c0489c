"""What a shell call reads and which codegraph commands it runs.

This is taken from the command as it was typed, because redaction may swallow a path that follows `token:`.
"""

import re

from harness_retro.core import paths
from harness_retro.shell import parser
from harness_retro.shell.command import Command
from harness_retro.shell.reads import paths_read

# A longer command is not parsed, and counts as reading nothing.
LENGTH_LIMIT = 1_000_000
# A command that has none of these reads no file: `cat > file` writes one, and `head -20` reads its input.
_WORTH_PARSING = re.compile(
    r"grep|codegraph|rg(?<!\wrg)\b|find\b|sed(?<!\wsed)\b"
    r"|cat(?<!\wcat)\b(?![ ]*+>|\s*+\))|head\b(?![ ]-(?:n[ ])?\d++[ ]*+(?:[|;\n)]|&&|\Z))"
)
_PACKAGE_RUNNERS = {"npx", "bunx", "pnpm", "uvx"}
# What the shell would have expanded to the project's folder, the working folder or the home folder.
_FOLDER = re.compile(r"\$(?:(?P<top>\(git rev-parse --show-toplevel\))|(?P<here>\{?PWD\b\}?|\(pwd\))|\{?HOME\b\}?)")


def examine(line: str, cwd: str, session_folder: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths that it reads, and its codegraph subcommands."""
    if len(line) > LENGTH_LIMIT:
        return (), ()
    if "<<" in line:
        line = parser.without_heredocs(line)
    if not _WORTH_PARSING.search(line):
        return (), ()
    if "$" in line:
        places = {"top": session_folder.replace("\\", "/"), "here": ".", None: "~"}
        line = _FOLDER.sub(lambda found: places[found.lastgroup], line)
    commands = parser.commands(line, cwd, _WORTH_PARSING)
    reads = [paths.join(command.folder, path) for command in commands for path in paths_read(command)]
    subcommands = {"init", "explore"}.intersection(map(_codegraph_subcommand, commands)) if "codegraph" in line else ()
    return tuple(dict.fromkeys(reads)), tuple(sorted(subcommands))


def _codegraph_subcommand(command: Command) -> str | None:
    words = [word for word in command.words if not word.startswith("-")]
    if command.program in _PACKAGE_RUNNERS:
        words = [word for word in words[1:] if word not in ("dlx", "exec")]
    is_codegraph = len(words) > 1 and paths.file_name(words[0]).partition("@")[0] == "codegraph"
    return words[1] if is_codegraph else None
