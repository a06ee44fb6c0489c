"""Which calls a handler sees: its group's matcher, and the permission rule in its own `if`."""

import fnmatch
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from pathspec import GitIgnoreSpec

from harness_retro.core import paths
from harness_retro.harness.hooks import Handler, HookInput
from harness_retro.shell import parser

_PERMISSION_RULE = re.compile(r"([^()]+)(?:\((.*)\))?", re.DOTALL)
# The client renamed the tool, and still takes the old name.
_ALIASES = {"Task": "Agent", "Agent": "Task"}
# A permission rule for `Edit` covers all of these.
_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_PATH_TOOLS = (*_EDITORS, "Read", "Grep", "Glob")
# The field of a tool's input that a permission rule's pattern is matched against.
_SUBJECTS = {"Agent": "subagent_type", "Task": "subagent_type", "Skill": "skill"}


def sees(handler: Handler, call: HookInput, root: Path, home: Path) -> bool:
    """`root` is the project's folder."""
    if not any(handler.matcher.search(name) for name in (call.tool_name, _ALIASES.get(call.tool_name, call.tool_name))):
        return False
    return not handler.condition or _permission_rule_matches(handler.condition, call, root, home)


def _permission_rule_matches(text: str, call: HookInput, root: Path, home: Path) -> bool:
    """Where it cannot be judged it matches, as it does in the client."""
    rule, tool, arguments = _PERMISSION_RULE.fullmatch(text), call.tool_name, call.tool_input
    if rule is None or not _names_the_tool(rule[1].strip(), tool):
        return False
    pattern = (rule[2] or "").strip()
    if pattern in ("", "*"):
        return True
    if tool == "Bash":
        return _command_matches(pattern, str(arguments.get("command") or ""))
    if tool in _PATH_TOOLS:
        named = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path") or "."
        return _path_matches(pattern, os.path.join(call.cwd, str(named)), Path(call.cwd), root, home)
    if tool == "WebFetch" and pattern.startswith("domain:"):
        host = urlsplit(re.sub(r"[\[\]]", "", str(arguments.get("url") or ""))).hostname or ""
        return _wildcard_matches(pattern.removeprefix("domain:").lower(), host)
    return tool not in _SUBJECTS or _wildcard_matches(pattern, str(arguments.get(_SUBJECTS[tool]) or ""))


def _names_the_tool(name: str, tool: str) -> bool:
    is_its_server = name.startswith("mcp__") and tool.startswith(f"{name}__")
    is_its_family = _ALIASES.get(tool) == name or (name == "Edit" and tool in _EDITORS)
    return is_its_server or is_its_family or fnmatch.fnmatchcase(tool, name)


def _command_matches(pattern: str, line: str) -> bool:
    """One matching command of the line is enough. A line that cannot be judged without running it matches."""
    names_arguments = len(re.sub(r"[ :]\*$", "", pattern).split()) > 1
    is_expanded = re.search(r"\$[\w({]|`", re.sub(r"'[^']*'", "", line)) is not None
    if not parser.is_well_formed(line) or (names_arguments and is_expanded):
        return True
    spellings = (text for command in parser.commands(line, "/") for text in (command.as_typed, " ".join(command.words)))
    return any(_wildcard_matches(pattern, text) for text in (line.strip(), *spellings))


def _wildcard_matches(pattern: str, text: str) -> bool:
    """`git *` and the older `git:*` match `git` and `git log`, but not `gitk`."""
    stem = re.sub(r"[ :]\*$", "", pattern)
    only_stars = re.sub(r"[\[?]", r"[\g<0>]", stem)
    return fnmatch.fnmatchcase(text, only_stars) or (stem != pattern and fnmatch.fnmatchcase(text, f"{only_stars} *"))


def _path_matches(pattern: str, path: str, cwd: Path, root: Path, home: Path) -> bool:
    """A gitignore pattern, from the file system's root (`//`), the home folder, the project (`/`) or `cwd`."""
    starts = {"//": Path("/"), "~/": home, "/": root, "./": cwd}
    prefix = next((prefix for prefix in starts if pattern.startswith(prefix)), "")
    inside = paths.relative(path, str(starts.get(prefix, cwd)))
    anchored = f"/{pattern.removeprefix(prefix)}" if prefix else pattern
    try:
        return bool(inside) and GitIgnoreSpec.from_lines([anchored]).match_file(inside or "")
    except ValueError:
        return True
