"""Which paths a shell command reads, for the six programs that count as reading code."""

import re
from collections.abc import Callable
from itertools import dropwhile, takewhile
from typing import NamedTuple

from harness_retro.shell.command import Command


class _Arguments(NamedTuple):
    options: set[str]
    operands: list[str]


def _parse(words: list[str], short_with_value: str, long_with_value: str = "") -> _Arguments:
    """Parts options from operands, dropping the values of the options that take one."""
    parsed, rest = _Arguments(set(), []), iter(words)
    for word in rest:
        if word == "--":
            parsed.operands.extend(rest)
        elif word.startswith("--"):
            name, has_value, _ = word[2:].partition("=")
            parsed.options.add(name)
            if not has_value and name in long_with_value.split():
                next(rest, None)
        elif word.startswith("-"):
            for position, letter in enumerate(word[1:], start=2):
                parsed.options.add(letter)
                if letter in short_with_value:
                    if position == len(word):
                        next(rest, None)
                    break
        else:
            parsed.operands.append(word)
    return parsed


def _after_pattern(parsed: _Arguments) -> list[str]:
    """The first operand is the pattern or script, unless an option gave it or none is needed."""
    has_no_pattern = parsed.options & {"e", "f", "regexp", "file", "expression", "files"}
    return parsed.operands if has_no_pattern else parsed.operands[1:]


_SEARCH_OPTIONS = "regexp file max-count context after-context before-context"


def _grep(command: Command) -> list[str]:
    parsed = _parse(command.words[1:], "efmABCdD", f"{_SEARCH_OPTIONS} include exclude exclude-dir")
    return _after_pattern(parsed) or (["."] if parsed.options & {"r", "R", "recursive"} else [])


def _rg(command: Command) -> list[str]:
    parsed = _parse(
        command.words[1:],
        "efmABCdgtTrjME",
        f"{_SEARCH_OPTIONS} glob iglob type type-not max-depth sort color",
    )
    searches_here = command.words[1:] and not command.reads_pipe
    return _after_pattern(parsed) or (["."] if searches_here else [])


def _git(command: Command) -> list[str]:
    if command.words[1:2] != ["grep"]:
        return []
    return _after_pattern(_parse(command.words[2:], "efmABC", _SEARCH_OPTIONS)) or ["."]


_BEFORE_FINDS_PATHS = re.compile(r"-[HLPEXdsx]+|-O\d|--")


def _find(command: Command) -> list[str]:
    words = list(dropwhile(_BEFORE_FINDS_PATHS.fullmatch, command.words[1:]))
    if "-delete" in words:
        return []
    return list(takewhile(lambda word: not re.match(r"[-(!]", word), words)) or ["."]


def _cat(command: Command) -> list[str]:
    return [] if command.writes_file else _parse(command.words[1:], "").operands


def _head(command: Command) -> list[str]:
    return _parse(command.words[1:], "nc", "lines bytes").operands


def _sed(command: Command) -> list[str]:
    parsed = _parse(command.words[1:], "efi", "expression file")
    only_prints = parsed.options & {"n", "quiet", "silent"} and not parsed.options & {"i", "in-place"}
    return _after_pattern(parsed) + command.input_files if only_prints else []


_READERS: dict[str, Callable[[Command], list[str]]] = {
    "grep": _grep,
    "egrep": _grep,
    "fgrep": _grep,
    "git": _git,
    "rg": _rg,
    "find": _find,
    "cat": _cat,
    "head": _head,
    "sed": _sed,
}


def paths_read(command: Command) -> list[str]:
    """Relative to the command's folder. A filter on a pipe has none."""
    reader = _READERS.get(command.program)
    if reader is None or command.words[1:] in (["--version"], ["--help"]):
        return []
    takes_input = reader in (_grep, _rg, _cat, _head) and not (reader is _cat and command.writes_file)
    return reader(command) + (command.input_files if takes_input else [])
