"""What the client's permission rules make of one call.

`PermissionRule.surely_matches` finds a kind of call in any spelling. This goes by what the client really stops, which
is less for a command (`/bin/rm` is not `rm`) and more for a file (`Read(.env)` also stops `cat .env`).
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from harness_retro.core import paths
from harness_retro.harness import powershell
from harness_retro.harness.permission_rules import EDITORS, PermissionRule, Places, path_matches, wildcard_matches
from harness_retro.shell import parser, reads
from harness_retro.shell.command import Command

Effect = Literal["deny", "ask", "allow"]
EFFECTS: tuple[Effect, ...] = ("deny", "ask", "allow")

_BASH_TOOLS = ("Bash", "Monitor")
_READING_TOOLS = ("Read", "Grep", "Glob", "LSP")
# The client takes `Tool(parameter:value)` for any parameter but these.
_MAIN_FIELDS = ("command", "file_path", "notebook_path", "path", "url")
_PARAMETER = re.compile(r"(\w+)\s*:\s*(.*)", re.DOTALL)
_UNPARSED_WRAPPERS = re.compile(r"^(?:noglob |stdbuf (?:-\S+ )*)")
_WRITTEN_FILE = re.compile(r"""'[^']*'|"[^"]*"|\\.|>[>|]?\s*("[^"]*"|'[^']*'|[^\s;&|()<>]+)""")
# The client runs these without asking, so an allow rule need not cover them.
_ONLY_READS = re.compile(
    r"(?:ls|cat|echo|pwd|head|tail|grep|find|wc|which|diff|stat|du|cd|git (?:status|log|diff|show))(?: |$)"
)


class Rule(Struct, frozen=True):
    """An entry of `permissions` in a settings file."""

    effect: Effect
    written: str
    # As the owner knows it.
    file: str
    is_users: bool = False

    def __str__(self) -> str:
        return f"the {self.effect} rule {self.written}"


class Request(Struct, frozen=True, dict=True):
    """A call, with its folders as they were recorded."""

    tool: str
    input: Mapping[str, object]
    places: Places

    @property
    def line(self) -> str:
        return str(self.input.get("command") or "")

    @cached_property
    def commands(self) -> list[Command]:
        return parser.commands_of_call(self.line, self.places.cwd, None) if self.tool in _BASH_TOOLS else []

    @cached_property
    def spellings(self) -> list[list[str]]:
        """For each command of a shell call, the texts that a pattern is held against."""
        if self.tool == "PowerShell":
            return [[command] for command in powershell.commands_in(self.line)]
        return [_spellings(command) for command in self.commands if command.words]

    @cached_property
    def files_read(self) -> list[str]:
        named = ((it.folder, path) for it in self.commands for path in (*_operands_read(it), *it.input_files))
        return self._own_file(_READING_TOOLS) + [paths.join(folder, path) for folder, path in named if path]

    @cached_property
    def files_written(self) -> list[str]:
        named = [(it.folder, path) for it in self.commands for path in _operands_written(it)]
        # The parser tells that a command writes, but not to which file.
        folder = next((it.folder for it in self.commands if it.writes_file), self.places.cwd)
        targets = _WRITTEN_FILE.findall(parser.without_heredocs(self.line)) if self.commands else []
        named += [(folder, target.strip("\"'")) for target in targets]
        return self._own_file(EDITORS) + [paths.join(folder, path) for folder, path in named if path]

    def _own_file(self, tools: Sequence[str]) -> list[str]:
        named = next(filter(None, map(self.input.get, ("file_path", "notebook_path", "filePath", "path"))), ".")
        return [paths.join(self.places.cwd, str(named))] if self.tool in tools else []


def stopping_rule(rules: Sequence[Rule], request: Request) -> Rule | None:
    """The first deny rule that covers the call, else the first ask rule."""
    ordered = ((index, it) for effect in ("deny", "ask") for index, it in enumerate(rules) if it.effect == effect)
    return next((rule for index, rule in ordered if _stops(rule, rules, index, request)), None)


def approving_rules(rules: Sequence[Rule], request: Request) -> list[Rule]:
    """The allow rules by which the call runs without a question. A shell line needs one for each of its commands."""
    allowing = [(it, rule) for it in rules if it.effect == "allow" and (rule := _parsed(it))]
    if request.tool in (*_BASH_TOOLS, "PowerShell"):
        named = [(it, rule) for it, rule in allowing if _names(rule, request.tool)]
        needing = [texts for texts in request.spellings if not _ONLY_READS.match(texts[-1])] if named else []
        found = [next((it for it, rule in named if _has_command(rule, texts)), None) for texts in needing]
        return list(dict.fromkeys(filter(None, found))) if all(found) else []
    for it, rule in allowing:
        if _is_for_paths(rule):
            files = request.files_read + request.files_written * (rule.tool == "Edit")
            if any(_has_file(it, rule.pattern, file, request.places) for file in files):
                return [it]
        elif _has_call(rule, request):
            return [it]
    return []


def is_never_consulted(rule: Rule) -> bool:
    """The client accepts such a rule and never applies it: `Write(docs/**)`, or a pattern for an MCP tool."""
    return _parsed(rule) is None


def _parsed(rule: Rule) -> PermissionRule | None:
    parsed = PermissionRule.parse(rule.written)
    if parsed is None or not parsed.pattern or _is_for_paths(parsed):
        return parsed
    is_unused = parsed.tool in (*_READING_TOOLS, *EDITORS) and not _PARAMETER.fullmatch(parsed.pattern)
    return None if is_unused or parsed.tool.startswith("mcp__") else parsed


def _is_for_paths(rule: PermissionRule) -> bool:
    return rule.tool in ("Read", "Edit") and bool(rule.pattern)


def _names(rule: PermissionRule, tool: str) -> bool:
    return rule.names(tool) or (rule.tool == "Bash" and tool in _BASH_TOOLS)


def _stops(entry: Rule, rules: Sequence[Rule], index: int, request: Request) -> bool:
    """`entry` stands at `index` of all the rules."""
    if (rule := _parsed(entry)) is None:
        return False
    if _names(rule, request.tool) and _has_parameter(rule, request):
        return True
    if _is_for_paths(rule):
        files = (it for it in _files_for(entry, rule, request) if _has_file(entry, rule.pattern, it, request.places))
        return any(not _is_excepted(entry, rule, rules[index + 1 :], file, request.places) for file in files)
    if rule.pattern and request.tool in (*_BASH_TOOLS, "PowerShell"):
        return _names(rule, request.tool) and any(_has_command(rule, texts) for texts in request.spellings)
    return _has_call(rule, request)


def _has_call(rule: PermissionRule, request: Request) -> bool:
    return _names(rule, request.tool) and rule.matches_input(request.tool, request.input, request.places) is True


def _has_parameter(rule: PermissionRule, request: Request) -> bool:
    found = _PARAMETER.fullmatch(rule.pattern)
    if found is None or found[1] in _MAIN_FIELDS or not isinstance(value := request.input.get(found[1]), str | int):
        return False
    return wildcard_matches(found[2], str(value).lower() if isinstance(value, bool) else str(value))


def _has_command(rule: PermissionRule, spellings: Sequence[str]) -> bool:
    pattern = powershell.canonical(rule.pattern) if rule.tool == "PowerShell" else rule.pattern
    if pattern.count("*") > 1 and pattern.endswith(" *"):
        # A last ` *` matches nothing at all only where it is the rule's one wildcard.
        pattern += "*"
    return not pattern or any(wildcard_matches(pattern, text) for text in spellings)


def _spellings(command: Command) -> list[str]:
    """As it was typed, and without the assignments and wrappers in front. Quotes and a program's folder stay."""
    typed = " ".join(command.as_typed.split())
    program = re.search(rf"(?<!\S){re.escape(command.words[0])}(?!\S)", typed)
    return [typed, _UNPARSED_WRAPPERS.sub("", typed[program.start() :] if program else typed)]


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _operands_read(command: Command) -> list[str]:
    if command.program in ("cat", "tail", "sed"):
        return _operands(command)
    return reads.paths_read(command)


def _operands_written(command: Command) -> list[str]:
    edits_in_place = command.program == "sed" and any(word.startswith(("-i", "--in-place")) for word in command.words)
    return _operands(command) if command.program == "tee" or edits_in_place else []


def _files_for(entry: Rule, rule: PermissionRule, request: Request) -> Iterator[str]:
    if rule.tool == "Read":
        yield from request.files_read
    # What the agent may not read, it may not edit or overwrite either.
    if rule.tool == "Edit" or (entry.effect == "deny" and request.tool in ("Edit", "Write", "MultiEdit")):
        yield from request.files_written


def _has_file(entry: Rule, pattern: str, file: str, places: Places) -> bool:
    if pattern.startswith("!"):
        return False
    if entry.is_users:
        places = Places(places.cwd, posixpath.join(places.home, ".claude"), places.home)
    if entry.effect != "allow" and re.fullmatch(r"[^/~.*][^/]*/\*\*|\.[^/.][^/]*/\*\*", pattern):
        # In a deny or ask rule, `secrets/**` is a folder of that name at any depth.
        pattern = f"**/{pattern}"
    # `secrets/**` also covers a search of the folder itself.
    candidates = (file, f"{file}/\1") if pattern.endswith("/**") else (file,)
    return any(path_matches(pattern, it, places) for it in candidates)


def _is_excepted(entry: Rule, rule: PermissionRule, later: Sequence[Rule], file: str, places: Places) -> bool:
    """`Read(!sample.env)` takes a file out of the relative rules before it in its list, but not out of a folder."""
    if rule.pattern.startswith(("/", "~/")) or rule.pattern.endswith("/**"):
        return False
    beside = (PermissionRule.parse(it.written) for it in later if (it.effect, it.file) == (entry.effect, entry.file))
    exceptions = (it.pattern[1:] for it in beside if it and it.tool == rule.tool and it.pattern.startswith("!"))
    return any(path_matches(pattern, file, places) for pattern in exceptions)
