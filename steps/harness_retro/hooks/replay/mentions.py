"""The paths and libraries that a piece of code names. It is read as text, in any language, and never run."""

import re
import sys
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.hooks.replay.scripts import HOME, PROJECT

# Where a path starts, besides PROJECT and HOME: at the script's own folder, at a folder that cannot be told, or
# with nothing before it.
OWN, UNKNOWN, BARE = "own", "unknown", "bare"

SOURCED = re.compile(r"(?:^|[;&|{]|\b(?:if|then|do|else))[ \t]*(?:source|\.)[ \t]+([^\n;&|]+)", re.MULTILINE)
_IMPORTED = re.compile(r"^[ \t]*(?:from[ \t]+\.*(\w+)|import[ \t]+([\w., ]+))", re.MULTILINE)
_RUN_AS_A_MODULE = re.compile(r"python[\d.]*(?: +-\w+)* +-m +(\w+)")
_COMMENT = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)

_STARTS = {
    PROJECT: re.compile(r"CLAUDE_PROJECT_DIR|--show-toplevel"),
    OWN: re.compile(
        r"__file__|__dirname|import\.meta|BASH_SOURCE|CLAUDE_PLUGIN_ROOT"
        r"|\$\{0[%:]|(?:dirname|readlink|realpath)[^$]{0,9}\$\{?0"
    ),
    HOME: re.compile(r"\bHOME\b|~$|\bhome(?:dir)?\(\)"),
}
_ASSIGNMENT = re.compile(r"\s*(?:(?:export|local|readonly|const|let|var) +)?(\w+)(?:: *\w+)? *=(?!=)(.*)")
_READS = re.compile(r"\b(?:read_|readFile|load|open\(|cat |grep |jq )")
_LAST_NAME = re.compile(r"(\$?)\b(\w+)(?:\.\w+(?:\(\)|\[\d\])?)*[\s})+]*$")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_NAME = r"(?>[\w.@*?\0-]|\[[\w!^-]+\])++"
_PATH = re.compile(rf"(?>/{_NAME})++|[\w.@\0-]++(?>/{_NAME})*+")
_LOOK_BACK = 120


class Mention(Struct, frozen=True):
    # A glob, with `*` for a variable inside it.
    pattern: str
    start: str


def paths_in(code: str) -> set[Mention]:
    found: set[Mention] = set()
    variables: dict[str, str] = {}
    for line in _COMMENT.sub("", code).splitlines():
        for reading in _readings(line):
            for word in _PATH.finditer(reading):
                before = reading[max(0, word.start() - _LOOK_BACK) : word.start()].rstrip()
                # `*/.env` is a pattern for the calls to guard.
                is_anchored = word[0].startswith("/") and not before.endswith("*")
                start = _start_of(before, variables) if is_anchored else BARE
                found.add(Mention(word[0].lstrip("/").replace("\0", " "), start))
        if (assignment := _ASSIGNMENT.match(line)) and not _READS.search(assignment[2]):
            inherited = (variables[name] for name in re.findall(r"\w+", assignment[2]) if name in variables)
            if start := _marked_start(assignment[2]) or next(inherited, ""):
                variables[assignment[1]] = start
    return found


def _readings(line: str) -> set[str]:
    """Each way to read the line: quotes may hold one name or a whole command, and a comma may join a path or not."""
    joined = re.sub(r"""["']\s*[/,]\s*["']""", "/", line)
    joined = re.sub(r"""(?:[/,]|\.(?:joinpath|with_name|glob)\()\s*f?["'](?=[\w.*])""", ' "/', joined)
    spaced = (_QUOTED.sub(lambda quoted: quoted[0].replace(" ", "\0"), text) for text in (line, joined))
    return {_plain(text) for text in (line, joined, *spaced)}


def _plain(line: str) -> str:
    """The line with no quotes, `*` for a variable inside a path, and a space after a variable that starts one."""
    line = re.sub(r"(?<=[\w/.])(?:\$\w+|\$?\{\w+\})", "*", re.sub(r"""\bf(?=["'])|["'`]""", "", line))
    return re.sub(r"(\$\w+)/", r"\1 /", line)


def _start_of(before: str, variables: dict[str, str]) -> str:
    last = _LAST_NAME.search(before)
    if last and last[2] in variables:
        return variables[last[2]]
    is_a_shell_variable = last is not None and last[1] and last[2] != "0"
    return _marked_start(last[2] if last and is_a_shell_variable else before) or UNKNOWN


def _marked_start(text: str) -> str:
    return next((start for start, mark in _STARTS.items() if mark.search(text)), "")


def libraries_in(code: str, is_python: bool) -> Iterator[str]:
    """The file names of what the code imports or sources. A Python package is given as `<name>.py`."""
    code = _COMMENT.sub("", code)
    modules = set(_RUN_AS_A_MODULE.findall(code))
    for package, names in _IMPORTED.findall(code) if is_python else ():
        modules.update(re.findall(r"(?:^|,) *(\w+)", package or names))
    yield from (f"{module}.py" for module in modules - sys.stdlib_module_names)
    for argument in () if is_python else SOURCED.findall(code):
        yield from re.findall(r"[\w.@-]+", re.sub(r"\$\w+|\d*>.*|\s#.*", "", argument))[-1:]
