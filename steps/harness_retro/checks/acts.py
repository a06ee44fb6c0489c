"""Takes a tool call apart into its acts, such as the commands of a shell line, and holds patterns against them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from harness_retro.checks.check import Pattern
from harness_retro.core import paths

if TYPE_CHECKING:
    from harness_retro.shell.command import Command

_PATH_FIELDS = ("file_path", "notebook_path", "path")
_NAME_FIELDS = {"Agent": "subagent_type", "Task": "subagent_type", "Skill": "skill"}
_SHELLS = ("sh", "bash", "zsh", "dash")
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_RUNNERS = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|yarn|bundle) exec|python[\d.]*|(?:ba|z)?sh|node|npx|bunx|uvx) "
)
_CHANGES_BRANCH = re.compile(r"(?:git (?:switch|worktree add|checkout(?!.* -- ))|gh pr checkout)(?: |$)")
# Like a variable, it stands for a folder that cannot be told.
_UNKNOWN_FOLDER = "/$"
_DEEPEST_SHELL, _WORDS_PASSED_OVER = 2, 8


class Call(NamedTuple):
    tool: str
    input: Mapping[str, object]
    cwd: str
    # Only a part of its input is known.
    is_cut: bool = False


class Surroundings(NamedTuple):
    """What the disk tells the guard, and a transcript tells a retro."""

    # A path from the root of its checkout. None if it lies outside the project.
    inside: Callable[[str], str | None]
    # The branch of the checkout that holds a folder. Empty if it is not known.
    branch_at: Callable[[str], str]


class Act(NamedTuple):
    tool: str
    # A command in each of its spellings, a whole path, or a name.
    subjects: tuple[str, ...]
    folder: str
    # An earlier command of its line may have changed the branch.
    follows_a_checkout: bool = False
    # Further spellings, which are enough to meet a need and too loose for a ban.
    may_run: tuple[str, ...] = ()


def patterns_for(tool: str, patterns: Sequence[Pattern]) -> list[Pattern]:
    """Those that a call of the tool may match."""
    return [it for it in patterns if _names(it.tools, tool) or (tool == "Bash" and _is_for_reads(it))]


def acts_of(call: Call, patterns: Sequence[Pattern]) -> Sequence[Act]:
    """In their order, given the `patterns_for` its tool. Empty where none of those can match."""
    line = call.input.get("command")
    if call.tool == "Bash" and isinstance(line, str):
        if likely := [it for it in patterns if all(map(line.__contains__, it.words))]:
            return _shell_acts(line, call.cwd, any(it.is_as_typed for it in likely), any(map(_is_for_reads, patterns)))
        return ()
    if not patterns:
        return ()
    if call.tool == "PowerShell" and isinstance(line, str):
        from harness_retro.harness import powershell

        return [Act(call.tool, (command,), call.cwd) for command in powershell.commands_in(line)]
    return [Act(call.tool, (_subject_of(call),), call.cwd)]


def _is_for_reads(pattern: Pattern) -> bool:
    """Such a pattern also matches shell calls: `cat notes.md` reads that file as the tool Read would."""
    return pattern.subject != "tool" and _names(pattern.tools, "Read")


@cache
def _names(tools: str, tool: str) -> bool:
    return re.fullmatch(tools, tool) is not None


def matches(patterns: Sequence[Pattern], act: Act, surroundings: Surroundings) -> bool:
    return any(_names(it.tools, act.tool) and _has_subject(it, act, surroundings) for it in patterns)


def meets(needs: Sequence[Pattern], act: Act, surroundings: Surroundings) -> bool:
    return bool(needs) and matches(needs, act._replace(subjects=act.subjects + act.may_run), surroundings)


def _has_subject(pattern: Pattern, act: Act, surroundings: Surroundings) -> bool:
    if pattern.subject == "tool":
        return True
    if pattern.subject == "text":
        return any(re.match(pattern.expression, text) for text in act.subjects)
    # A path of Windows has been put in lower case.
    flags = re.IGNORECASE if paths.is_windows(act.subjects[0]) else 0
    path, top = act.subjects[0], paths.home_of(act.folder) if pattern.subject == "home-path" else "/"
    rest = surroundings.inside(path) if pattern.subject == "path" else paths.relative(path, top or "~")
    return bool(rest and re.search(pattern.expression, rest, flags))


def _subject_of(call: Call) -> str:
    if call.tool in _NAME_FIELDS:
        return str(call.input.get(_NAME_FIELDS[call.tool]) or "").removeprefix("/")
    if call.tool == "WebFetch":
        host = re.match(r"\w+://(?:[^/?#]*@)?([^/:?#]*)", str(call.input.get("url") or ""))
        return f"domain:{host[1].lower() if host else ''}"
    return paths.join(call.cwd, next((str(call.input[it]) for it in _PATH_FIELDS if call.input.get(it)), "."))


# Each check asks for the acts of the same line.
@lru_cache(maxsize=8)
def _shell_acts(line: str, folder: str, as_typed: bool, with_reads: bool) -> list[Act]:
    # Imported only now, because the guard lets most calls pass without parsing them.
    from harness_retro.shell import parser, reads

    acts, follows_a_checkout = [], False
    for command in _commands(line, folder, as_typed, _DEEPEST_SHELL):
        spellings = parser.spellings_of(command)
        if command.program == "git":
            _drop_git_options(command)
            spellings += parser.spellings_of(command)
        subjects = tuple(dict.fromkeys(filter(None, spellings)))
        acts.append(Act("Bash", subjects, command.folder, follows_a_checkout, _looser_spellings(command)))
        read = reads.paths_read(command) if with_reads else ()
        acts += (Act("Read", (paths.join(command.folder, path),), command.folder) for path in read)
        follows_a_checkout |= any(map(_CHANGES_BRANCH.match, subjects))
    return acts


def _commands(line: str, folder: str, as_typed: bool, depth: int) -> Iterator["Command"]:
    """With those that `bash -c` is given."""
    from harness_retro.shell import parser

    for command in parser.commands_of_call(line, folder, None if as_typed else re.compile("")):
        yield command
        words = command.words
        given = (word for option, word in pairwise(words) if re.fullmatch(r"-[a-z]*c", option))
        if depth and command.program in _SHELLS and (inner := next(given, "")):
            yield from _commands(inner, command.folder, as_typed, depth - 1)


def _looser_spellings(command: "Command") -> tuple[str, ...]:
    """`uv run --frozen pytest` runs `pytest`, and `make -j4 test` runs `make test`. Any option may have a value."""
    program, arguments = command.program, command.words[1:]
    endings = [arguments[start:] for start in range(min(len(arguments), _WORDS_PASSED_OVER))]
    if _RUNNERS.match(" ".join([program, *arguments[:2]])):
        return tuple(" ".join([paths.file_name(first), *rest]) for first, *rest in endings)
    has_more_in_front = program == "make" or any(word.startswith(("-", "+")) for word in arguments[:1])
    return tuple(" ".join([program, *ending]) for ending in endings) if has_more_in_front else ()


def _drop_git_options(command: "Command") -> None:
    """Turns `git -C app --no-pager merge x` into `git merge x`, run in `app`."""
    words = command.words
    while len(words) > 2 and words[1].startswith("-"):
        if words[1] == "-C":
            command.folder = paths.join(command.folder, words[2])
        elif words[1].startswith(("--git-dir", "--work-tree")):
            command.folder = _UNKNOWN_FOLDER
        del words[1 : 3 if words[1] in _GIT_OPTIONS_WITH_A_VALUE else 2]
