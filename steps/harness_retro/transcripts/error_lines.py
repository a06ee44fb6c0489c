"""Picks the lines of a tool's output that tell what went wrong, and notices a failure that the client did not."""

import re
from functools import cache
from typing import TYPE_CHECKING

from harness_retro.core.text import inert, lowered_in_place, shorten

if TYPE_CHECKING:
    from harness_retro.redaction.sieve import Sieve

# A complaint is the line that shows that a command could not even run. A test that merely fails has none.
_COMPLAINTS = (
    *("not found", "no such file", "permission denied", "fatal:", "timed out", "not recognized", "not permitted"),
    *("cannot find", "could not find", "does not contain", "no module named", "unknown command", "unknown option"),
    *("unknown flag", "invalid option", "illegal option", "missing script", "connection refused", "already in use"),
)
_LONGEST_COMPLAINT = 200
# Both patterns match from the newline before a line. This is how a shell or a program says that it cannot begin,
# and how a hook says so that has put an `echo` in the command's place.
_CANNOT_RUN = r"""\n(?:
    \(eval\):(?:[\w.]+:)?\d+:[ ] | (?:/[\w/]+/)?(?:zsh|bash|dash|sh|fish):(?:\d+:)?[ ]
  | [\w./\\-]+:[ ](?:[^\n]{0,300}?:[ ])?(?:
        No[ ]such[ ]file[ ]or | Permission[ ]denied | command[ ]not[ ]found | No[ ]module[ ]named | bad[ ]interpreter
      | Is[ ]a[ ]directory | (?:unrecognized|invalid|illegal|unknown)[ ](?:option|flag) | The[ ]term[ ]' )
  | [Uu]nknown[ ](?:flag|command|option|shorthand[ ]flag|JSON[ ]field)[: ] | fatal:[ ] | accepts[ ]at[ ]most[ ]\d
  | [\w-]+:[ ][\w/ -]{1,40}?[ ]blocked\.[ ]
)"""
# This is how compilers, test runners and other programs report a failure. A log that is only being read has it too.
_FAILED = r"""\n(?:
    (?:error|Error|ERROR|panic|GraphQL)(?:\[\w+\])?:[ ] | Traceback[ ]\(most
  | [\w.]+(?:Error|Exception):[ ] | AssertionError
  | npm[ ](?:ERR!|error)[ ] | \s?(?:ELIFECYCLE|ERR_PNPM_) | make(?:\[\d+\])?:[ ]\*\*\* | jq:[ ](?:parse[ ])?error
  | gh:[ ][^\n]{0,200}?\(HTTP[ ][45] | [^\s:]+(?:\(\d+,\d+\)|:\d+(?::\d+)?):[ ]error[ :]
  | FAILED[ ] | [ ]?FAIL[ \t] | ---[ ]FAIL: | Build[ ]FAILED | Failed![ ] | test[ ]result:[ ]FAILED
  | [= ]*(?:Tests:?[ ]+)?[1-9]\d*[ ](?:failed|fail\b|errors?[ ]in[ ]\d)
)"""
_FLAGS = re.VERBOSE | re.ASCII
# Programs that print what is already written down, or nothing.
_READERS = {"cat", "head", "tail", "grep", "rg", "sed", "awk", "less", "cut", "sort", "uniq", "wc", "tr", "ls", "find"}
_READERS |= {"cd", "echo", "printf", "sleep", "true", "git log", "git show", "git diff", "git grep", "docker logs"}
_READERS |= {"gh run view", "gh pr view", "gh pr diff", "gh issue view", "kubectl logs", "journalctl"}
_TROUBLE = re.compile(r"error|fail|denied|not found|cannot|unable|invalid|timed out")
_MOST_LINES, _LONGEST_LINE = 6, 300
# A longer command is taken to run something.
_LONGEST_PARSED = 5000


def has_complaint(output: str) -> bool:
    return any(map(output.lower().__contains__, _COMPLAINTS))


def complaint_in(output: str) -> str:
    """The first one, or empty."""
    lowered = lowered_in_place(output)
    if not (places := [place for place in map(lowered.find, _COMPLAINTS) if place >= 0]):
        return ""
    start = output.rfind("\n", 0, min(places)) + 1
    return output[start : start + _LONGEST_COMPLAINT].partition("\n")[0].strip()


def hides_an_error(command: str, output: str) -> bool:
    """For a shell call that the client took for a success. A line's exit code is only that of its last command."""
    text = _prepared(output)
    if not _sieve().suspects(text.encode(errors="replace")):
        return False
    if re.search(_CANNOT_RUN, text, _FLAGS):
        return True
    return bool(re.search(r"[|;\n]", command) and re.search(_FAILED, text, _FLAGS)) and not _only_reads(command)


def telling_lines(output: str, is_hidden: bool = False) -> str:
    """A few lines, in their order. Around a hidden error lies the output of what succeeded, and that is left out."""
    text = _prepared(output)
    lines = text.split("\n")
    # Each list is of line numbers, and the earlier lists tell more.
    choices = [_numbers(text, _CANNOT_RUN), _numbers(text, _FAILED)]
    if not is_hidden:
        filled = [number for number, line in enumerate(lines) if line.strip()]
        if len(filled) <= _MOST_LINES:
            choices.append(filled)
        elif not choices[0]:
            troubled = [number for number in filled if _TROUBLE.search(lines[number].lower())]
            choices += [troubled, filled[-2:], [] if choices[1] else filled[:3]]
    # The last lines of a kind sum up, as a traceback's does.
    ranked = (number for numbers in choices for number in (*numbers[:3], *numbers[:2:-1]))
    chosen = {lines[number].strip(): number for number in ranked}
    kept = sorted(list(chosen)[:_MOST_LINES], key=chosen.__getitem__)
    return "\n".join(shorten(line, _LONGEST_LINE) for line in kept)


def _prepared(output: str) -> str:
    return "\n" + (inert(output) if "\x1b" in output else output)


def _numbers(text: str, pattern: str) -> list[int]:
    numbers, line, position = [], 0, 0
    for found in re.finditer(pattern, text, _FLAGS):
        line, position = line + text.count("\n", position, found.start() + 1), found.start() + 1
        numbers.append(line)
    return numbers


def _only_reads(line: str) -> bool:
    from harness_retro.shell import parser

    return len(line) <= _LONGEST_PARSED and all(
        any(" ".join([command.program, *command.words[1:length]]) in _READERS for length in (1, 2, 3))
        for command in parser.commands(line, "/", re.compile(""))
    )


@cache
def _sieve() -> "Sieve":
    from harness_retro.redaction.sieve import Sieve

    return Sieve([(_CANNOT_RUN, _FLAGS), (_FAILED, _FLAGS)])
