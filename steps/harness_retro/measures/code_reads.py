"""codegraph against plain reading of code."""

import re

from harness_retro.core import paths, shell
from harness_retro.core.files import Json
from harness_retro.measures.read_commands import MAY_READ, paths_read
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import ToolCall

_PACKAGE_RUNNERS = {"npx", "bunx", "pnpm", "uvx"}
# Spellings of the repository's top that the shell would have expanded.
_TOP = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)")
_HERE = re.compile(r"\$\{?PWD\b\}?|\$\(pwd\)")
_HOME = re.compile(r"\$\{?HOME\b\}?")


class CodeReads:
    """A code read is a Read of a code file, any Grep or Glob, or a shell call that reads a code path."""

    def __init__(self, rule: Json, layout: Layout) -> None:
        self._rule = rule
        self._layout = layout
        self._code_folders = {folder.strip("/") for folder in rule["folders"]}
        self._init = self._explore = self._reads = 0

    def add(self, call: ToolCall) -> None:
        tool = call.short_name
        if tool in self._rule["explore_tools"]:
            self._explore += 1
        elif tool in self._rule["search_tools"]:
            self._reads += 1
        elif tool in self._rule["read_tools"]:
            self._reads += bool(call.path) and self._is_code(paths.join(call.cwd, call.path))
        elif tool in self._rule["shell_tools"] and ("codegraph" in call.command or MAY_READ.search(call.command)):
            self._add_shell_call(call)

    def totals(self) -> Json:
        both = self._explore + self._reads
        share = round(self._explore / both, 4) if both else None
        return {
            "init": self._init,
            "explore": self._explore,
            "code_reads": self._reads,
            "explore_share": share,
        }

    def _add_shell_call(self, call: ToolCall) -> None:
        commands = list(shell.commands(self._expanded(call), call.cwd))
        subcommands = {_codegraph_subcommand(command) for command in commands}
        self._init += "init" in subcommands
        self._explore += "explore" in subcommands
        self._reads += any(
            self._is_code(paths.join(command.folder, path)) for command in commands for path in paths_read(command)
        )

    def _expanded(self, call: ToolCall) -> str:
        if "$" not in call.command:
            return call.command
        location = self._layout.locate(call.cwd)
        top = (location.root if location else call.cwd).replace("\\", "/")
        return _HOME.sub("~", _HERE.sub(".", _TOP.sub(lambda _: top, call.command)))

    def _is_code(self, path: str) -> bool:
        """Under a prefix of the repository's code-paths, or without that file under any `src/`."""
        location = self._layout.locate(path)
        if location is None:
            return False
        if location.code_paths is None:
            return not self._code_folders.isdisjoint(location.inside.split("/"))
        prefixes = [prefix.lower() for prefix in location.code_paths] if paths.is_windows(path) else location.code_paths
        return any(prefix == "." or f"{location.inside}/".startswith(f"{prefix}/") for prefix in prefixes)


def _codegraph_subcommand(command: shell.Command) -> str | None:
    words = [word for word in command.words if not word.startswith("-")]
    if command.program in _PACKAGE_RUNNERS:
        words = [word for word in words[1:] if word not in ("dlx", "exec")]
    is_codegraph = len(words) > 1 and paths.file_name(words[0]).partition("@")[0] == "codegraph"
    return words[1] if is_codegraph else None
