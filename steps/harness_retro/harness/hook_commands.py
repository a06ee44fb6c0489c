"""What a hook's command line does, as far as that can be told without running it."""

import re
from pathlib import Path

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.harness.files import Files
from harness_retro.harness.registrations import Registration
from harness_retro.shell import parser

# Words that the shell leaves whole, in place of folders whose names may hold spaces.
_PROJECT, _PLUGIN = "%project%", "%plugin%"
_FOLDERS = {
    _PROJECT: re.compile(
        r"\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\}|\$\(git rev-parse --show-toplevel[^)]*\)"
    ),
    _PLUGIN: re.compile(r"\$CLAUDE_PLUGIN_ROOT\b|\$\{CLAUDE_PLUGIN_ROOT\}"),
    "~": re.compile(r"\$HOME\b|\$\{HOME\}"),
}
_SHELLS = ("sh", "bash", "zsh", "dash")
_INTERPRETER = re.compile(
    r"(?:ba|z|da)?sh|python[\d.]*|node|bunx?|npx|tsx|deno|uvx?|ruby|perl|pwsh|powershell|source|\."
)
_GUARDS = ("[", "[[", "test", "command", "which", "type", "hash", "exit", "true", ":", "cd", "set")
_SCRIPT_ENDING = re.compile(r"\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|ps1|cmd|bat)$")


class Run(Struct, frozen=True):
    """One command that does a part of the hook's work, without its interpreter."""

    # A script's path, or else a program's name.
    program: Path | str
    arguments: tuple[str, ...]


def runs_of(files: Files, registration: Registration) -> list[Run]:
    """Wrappers and checks, such as `sh -c` and `command -v x || exit 0`, are left out."""
    if registration.hook.type != "command":
        return []
    line = registration.hook.command
    for word, pattern in _FOLDERS.items():
        line = pattern.sub(word, line)
    return [_run(files, registration, words) for words in _working_commands(line)]


def _working_commands(line: str, depth: int = 0) -> list[list[str]]:
    commands = [command for command in parser.commands(line, ".") if command.program]
    # Without a pipe, what a hook prints beside its work is a notice that the program is missing.
    notices = () if any(command.reads_pipe for command in commands) else ("echo", "printf")
    found = []
    for command in commands:
        words = command.words
        if command.program in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]) and depth < 2:
            found += _working_commands(words[2], depth + 1)
        elif command.program not in (*_GUARDS, *notices):
            found.append(words)
    return found


def _run(files: Files, registration: Registration, words: list[str]) -> Run:
    first = 0
    if _INTERPRETER.fullmatch(paths.file_name(words[0])):
        scripts = (index for index, word in enumerate(words) if index and _SCRIPT_ENDING.search(word))
        first = next(scripts, 1 if len(words) > 1 and words[1].startswith(("%", ".", "~", "/")) else 0)
    word, plugin = words[first].replace("\\", "/"), str(registration.plugin_folder or _PLUGIN)
    is_path = ("/" in word or first > 0) and not re.search(r"[$*]", word)
    arguments = tuple(argument.replace(_PLUGIN, plugin) for argument in words[first + 1 :])
    return Run(_path(files, registration, word) if is_path else word, arguments)


def _path(files: Files, registration: Registration, word: str) -> Path:
    """A hook starts in the project's folder."""
    holders = (it.path for it in files.checkouts if registration.source.is_relative_to(it.path / ".claude"))
    project = next(holders, files.checkouts[0].path)
    if word.startswith(f"{_PLUGIN}/") and registration.plugin_folder:
        return files.resolve(word.removeprefix(f"{_PLUGIN}/"), registration.plugin_folder)
    # The path may be that of the machine on which the sessions ran.
    if inside := paths.relative(word, str(files.project)):
        return files.resolve(word[-len(inside) :], project)
    if (home := paths.home_of(word)) and word.startswith(f"{home}/.claude/"):
        word = "~" + word.removeprefix(home)
    return files.resolve(word.removeprefix(f"{_PROJECT}/"), project)
