"""The client's syntax for a kind of call: `Bash(gh pr *)`, `Edit(src/**)`, `mcp__github`."""

import fnmatch
import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.harness import powershell
from harness_retro.shell import parser
from harness_retro.shell.launchers import LAUNCHERS

_RULE = re.compile(r"([^()]+)(?:\((.*)\))?", re.DOTALL)
# The client renamed the tool, and still takes the old name.
ALIASES = {"Task": "Agent", "Agent": "Task"}
# A permission rule for `Edit` covers all of these.
EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
PATH_TOOLS = (*EDITORS, "Read", "Grep", "Glob")
# The field of a tool's input that a permission rule's pattern is matched against.
_SUBJECTS = {"Agent": "subagent_type", "Task": "subagent_type", "Skill": "skill"}
TOOLS_WITH_PATTERNS = ("Bash", "PowerShell", "WebFetch", *PATH_TOOLS, *_SUBJECTS)
_ANY_ENDING = re.compile(r"[ :]\*$")


class Places(Struct, frozen=True):
    """The folders that a path pattern may start from."""

    cwd: str
    root: str
    home: str


class PermissionRule(Struct, frozen=True, dict=True):
    tool: str
    # Empty if the rule is for every call of the tool.
    pattern: str

    @classmethod
    def parse(cls, text: str) -> "PermissionRule | None":
        found = _RULE.fullmatch(text)
        pattern = (found and found[2] and found[2].strip()) or ""
        return cls(found[1].strip(), "" if pattern == "*" else pattern) if found else None

    @property
    def can_be_judged(self) -> bool:
        """The client gives a pattern a meaning only for some tools."""
        return not self.pattern or self.tool in TOOLS_WITH_PATTERNS

    @cached_property
    def command_words(self) -> list[str]:
        """What any shell line that it matches has in it."""
        return re.findall(r"[\w.=-]+", _ANY_ENDING.sub("", self.pattern)) if self.tool == "Bash" else []

    @cached_property
    def is_as_typed(self) -> bool:
        """Whether it needs a command as it was typed. Its words have lost their quotes, and launchers like `sudo`."""
        words = self.command_words
        return not words or words[0] in LAUNCHERS or re.search(r"""['"\\]|^\w+=""", self.pattern) is not None

    def names(self, tool: str) -> bool:
        is_its_server = self.tool.startswith("mcp__") and tool.startswith(f"{self.tool}__")
        is_its_family = ALIASES.get(tool) == self.tool or (self.tool == "Edit" and tool in EDITORS)
        return is_its_server or is_its_family or fnmatch.fnmatchcase(tool, self.tool)

    def surely_matches(self, tool: str, arguments: Mapping[str, object], places: Places) -> bool:
        """For a recorded call. One command of a line is enough, and a mention in a message or a file is none."""
        if not self.names(tool):
            return False
        line = str(arguments.get("command") or "")
        if self.pattern and tool == "Bash":
            return self._is_in(line)
        if self.pattern and tool == "PowerShell":
            pattern = powershell.canonical(self.pattern)
            return any(wildcard_matches(pattern, command) for command in powershell.commands_in(line))
        return self.matches_input(tool, arguments, places) is True

    def _is_in(self, line: str) -> bool:
        words = self.command_words
        if not all(word in line for word in words):
            return False
        wanted = re.compile(re.escape(max(words, key=len, default="")))
        return any(wildcard_matches(self.pattern, it) for it in parser.spellings_in(line, wanted, self.is_as_typed))

    def matches_input(self, tool: str, arguments: Mapping[str, object], places: Places) -> bool | None:
        """For a tool that the rule names, other than a shell. None if that cannot be judged."""
        if not self.pattern:
            return True
        if tool in PATH_TOOLS:
            named = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path") or "."
            return path_matches(self.pattern, paths.join(places.cwd, str(named)), places)
        if tool == "WebFetch" and self.pattern.startswith("domain:"):
            host = urlsplit(re.sub(r"[\[\]]", "", str(arguments.get("url") or ""))).hostname or ""
            return wildcard_matches(self.pattern.removeprefix("domain:").lower(), host)
        return wildcard_matches(self.pattern, str(arguments.get(_SUBJECTS[tool]) or "")) if tool in _SUBJECTS else None


def wildcard_matches(pattern: str, text: str) -> bool:
    """`git *` and the older `git:*` match `git` and `git log`, but not `gitk`."""
    return wildcard(pattern).match(text) is not None


@lru_cache(maxsize=1000)
def wildcard(pattern: str) -> re.Pattern[str]:
    stem = _ANY_ENDING.sub("", pattern)
    only_stars = re.sub(r"[\[?]", r"[\g<0>]", stem)
    return re.compile("|".join(map(fnmatch.translate, [only_stars, f"{only_stars} *"][: 1 + (stem != pattern)])))


def path_matches(pattern: str, path: str, places: Places) -> bool | None:
    """A gitignore pattern, from the file system's root (`//`), the home folder, the project (`/`) or `cwd`."""
    starts = {"//": "/", "~/": places.home, "/": places.root, "./": places.cwd}
    prefix = next((prefix for prefix in starts if pattern.startswith(prefix)), "")
    # The client spells `C:\Users` as `/c/Users`.
    whole = "/" + paths.normal(path).replace(":", "", 1) if prefix == "//" and paths.is_windows(path) else path
    inside = paths.relative(whole, starts.get(prefix, places.cwd))
    anchored = f"/{pattern.removeprefix(prefix)}" if prefix else pattern
    try:
        return bool(inside) and _matcher(anchored.lower() if paths.is_windows(path) else anchored)(inside or "")
    except (ValueError, re.error):
        return None


@lru_cache(maxsize=1000)
def _matcher(pattern: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines([pattern]).match_file
