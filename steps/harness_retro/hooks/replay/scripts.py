"""Finds in the harness the scripts that a handler's command names, even where it expects them in another folder."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct, field

from harness_retro.core import paths
from harness_retro.harness.hooks import Handler
from harness_retro.harness.in_force import Whereabouts
from harness_retro.shell import parser
from harness_retro.shell.command import Command

SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".jq")
PROJECT, HOME, CWD = "CLAUDE_PROJECT_DIR", "HOME", "PWD"
PLUGIN, CONFIG = "CLAUDE_PLUGIN_ROOT", "CLAUDE_CONFIG_DIR"

_START = re.compile(r"(?:\$\{(\w+)[^}]*\}|\$(\w+)|(\$\(git rev-parse --show-toplevel[^)]*\))|(~))(?=/)")
_RUNS_ITS_ARGUMENT = re.compile(r"(?:ba|z|da)?sh|python[\d.]*|node|bun|deno|tsx|uv|ruby|perl|php|source|\.")
_PYTHON_PATH = re.compile(r"""\bPYTHONPATH=((?:"[^"]*"|'[^']*'|[^\s;&|])+)""")
# Stands for the call's folder, and is deep enough for `cd ..`.
_SOMEWHERE = "/_" * 16


class Script(Struct, frozen=True):
    # Relative to the folder that it was found in, which is mostly the harness.
    file: Path
    # The variable that the command's path starts with; empty for an absolute path.
    start: str
    # The path from `start` to where the command expects `folder`: `.claude`, if `~/.claude/hooks/a.sh` is `hooks/a.sh`.
    base: str
    # The harness's root, or a plugin's folder in it.
    folder: Path = Path()
    # False for a file that a script only reads.
    is_run: bool = True


class Scripts(Struct):
    # Each with the folder that it was found in: the harness, another checkout or the user's folder.
    found: list[tuple[Path, Script]] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    # In none of those folders, as an installed plugin's are. They run where they lie.
    outside: list[Path] = field(default_factory=list)
    # Those of them that the command looks for in the home folder, by their path from there.
    in_home: list[Path] = field(default_factory=list)


def folders_for(handler: Handler, where: Whereabouts) -> list[Path]:
    """Where its scripts are looked for, in this order."""
    if handler.scope == "user" and (users := [it for it in where.users if handler.source.is_relative_to(it)]):
        return [users[0], where.harness]
    holders = (it for it in (where.harness, *where.twins, where.project) if it and handler.source.is_relative_to(it))
    holder = max(holders, key=lambda it: len(it.parts), default=where.harness)
    return list(dict.fromkeys([holder, where.harness] if holder == where.project else [where.harness, holder]))


def find_scripts(handler: Handler, where: Whereabouts) -> Scripts:
    scripts, is_installed = Scripts(), handler.scope in ("user", "plugin")
    checkouts = [it for it in folders_for(handler, where) if it not in where.users or it == where.harness]
    for word, is_run in _words(handler):
        located = ((top, script) for top in checkouts if (script := locate(word, handler.source, top)))
        own, installed = next(located, None), _installed_file(word, handler, where)
        # The harness stands in for a user's script only if that is a link into it, or is not on this machine.
        if installed and (own is None or (is_installed and not where.in_harness(installed))):
            _add_installed(scripts, word, installed, where)
        elif own and not (handler.plugin_folder and _split(word)[0] == PLUGIN):
            scripts.found.append(own)
        elif is_run:
            scripts.missing.append(word)
    return scripts


def _installed_file(word: str, handler: Handler, where: Whereabouts) -> Path | None:
    """The file that the client would run on this machine, unless that is one of the project's."""
    start, path = _split(word)
    folder = {"": Path("/"), HOME: Path.home(), PLUGIN: handler.plugin_folder}.get(start)
    inside = _in_users_folder(start, path)
    candidates = [*(user / inside for user in where.users if inside), *([folder / path] if folder else [])]
    return next(filter(os.path.isfile, candidates), None)


def _in_users_folder(start: str, path: str) -> str:
    """The path from the user's folder; empty if it leads elsewhere. It may be written as on another machine."""
    if start == CONFIG:
        return path
    prefix = ".claude/" if start == HOME else f"{paths.home_of(path)}/.claude/"
    return path.removeprefix(prefix) if start in (HOME, "") and path.startswith(prefix) else ""


def _add_installed(scripts: Scripts, word: str, file: Path, where: Whereabouts) -> None:
    start, path = _split(word)
    inside = _in_users_folder(start, path)
    if user := next((it for it in where.users if inside and it / inside == file), None):
        scripts.found.append((user, Script(Path(inside), start, path.removesuffix(inside).rstrip("/"))))
    else:
        scripts.outside.append(file)
        scripts.in_home += [Path(path)] if start == HOME and not path.startswith("../") else []


def _words(handler: Handler) -> Iterator[tuple[str, bool]]:
    """The paths that may be scripts, each with whether the command surely runs it."""
    if handler.args is None:
        commands = parser.commands(handler.command, _SOMEWHERE)
    else:
        commands = [Command([handler.command, *handler.args], _SOMEWHERE)]
    # A command that first looks whether its script is there may do without it.
    is_plain = not re.search(r"\|\||\[ |\btest |\bif ", handler.command)
    while commands:
        command = commands.pop(0)
        (program, *arguments), folder = command.words, command.folder
        if "/" in program:
            yield _from(folder, program), is_plain
        is_runner = _RUNS_ITS_ARGUMENT.fullmatch(paths.file_name(program)) is not None
        for before, word in zip([program, *arguments], arguments, strict=False):
            if is_runner and re.fullmatch(r"-[a-z]*c", before):
                commands += parser.commands(word, folder) if program.endswith("sh") else []
            elif is_runner and re.fullmatch(r"-[A-Za-z]*m", before):
                # Not surely a file of the harness: the module may be installed.
                yield from ((_from(folder, file), False) for file in _module_files(word, handler.command))
                is_runner = False
            elif word.endswith(SCRIPT_SUFFIXES) or (is_runner and "/" in word):
                yield _from(folder, word), is_plain and is_runner and word.endswith(SCRIPT_SUFFIXES)
                is_runner = False


def _module_files(module: str, command: str) -> list[str]:
    listed = re.sub("[\"']", "", ":".join(_PYTHON_PATH.findall(command)))
    folders = [folder for folder in re.split(":(?!-)", listed) if folder and "PYTHONPATH" not in folder] or ["."]
    return [f"{folder}/{module.replace('.', '/')}{ending}" for folder in folders for ending in (".py", "/__main__.py")]


def _from(folder: str, word: str) -> str:
    """The word as it would be written with no `cd` before it."""
    if folder == _SOMEWHERE or word.startswith(("/", "$", "~")):
        return word
    if from_a_variable := re.fullmatch(r".*/(\$.*)", folder):
        return f"{from_a_variable[1]}/{word}"
    return f"{posixpath.relpath(folder, _SOMEWHERE) if folder.startswith('/_/') else folder}/{word}"


def _split(word: str) -> tuple[str, str]:
    """The variable that the path starts with, and the rest."""
    if word.startswith("/"):
        return "", posixpath.normpath(word)
    found = _START.match(word)
    if found is None:
        return CWD, posixpath.normpath(word)
    start = found[1] or found[2] or (PROJECT if found[3] else HOME)
    return start, posixpath.normpath(word[found.end() + 1 :])


def locate(
    word: str, settings_file: Path, harness: Path, exists: Callable[[Path], bool] = os.path.isfile
) -> Script | None:
    """The harness's file that matches the longest ending of the path."""
    start, path = _split(word)
    is_program = not start and not path.endswith(SCRIPT_SUFFIXES) and Path(path).parent.name in ("bin", "sbin")
    if is_program and not Path(path).is_relative_to(harness):
        return None
    # A plugin's hooks are in its hooks/hooks.json, and the user's own in ~/.claude/settings.json.
    roots = {PLUGIN: settings_file.parent.parent, CONFIG: settings_file.parent}
    roots |= {HOME: settings_file.parent} if path.startswith(".claude/") else {}
    folders = [root for root in (roots.get(start), harness) if root and root.is_relative_to(harness)]
    parts = path.lstrip("/").split("/")
    # A name alone proves little: a script that was deleted must not be taken for its namesake at the top.
    starts = range(len(parts) if start != PROJECT or ".." in parts else max(1, len(parts) - 1))
    for tail in ("/".join(parts[skipped:]) for skipped in starts if parts[skipped] != ".."):
        for folder in folders:
            if exists(folder / tail):
                inside = folder.relative_to(harness)
                return Script(inside / tail, start, path.removesuffix(tail).rstrip("/"), inside)
    return None
