"""The one way to split a shell line into its commands. Nothing is run.

Two parsers stand behind it: `plain` is quick and knows the lines that most calls are; `grammar` knows all of bash.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from harness_retro.redaction.mark import REDACTED
from harness_retro.shell import plain
from harness_retro.shell.command import CHANGES_FOLDER, Command, Shell

_ANYTHING = re.compile("")
_HEREDOC = re.compile(r"""(?<!<)<<-?[ ]?(['"]?)(\w+)\1(?=[ \n])([^\n]*)""")
_SETUP = re.compile(r"""(?>(?:cd\s++(?:"[^"]*+"|'[^']*+'|\S+?)\s*+(?:&&|;|\n)|\w++=\S*+(?=\s)|sudo(?=\s))\s*+)*+""")
_FIRST_WORDS = re.compile(r"(\S*)(?: +(\S+))?")
_NOT_MAIN = {
    *CHANGES_FOLDER,
    *("export", "unset", "declare", "typeset", "local", "readonly"),
    # `plain` takes these keywords for programs.
    *("for", "do", "done", "if", "then", "else", "fi", "}"),
}
_BEFORE_ANY_QUOTE = re.compile(r"""[^'"`(]*""")
# To the shell the brackets of `<redacted>` would be two redirections.
_REDACTED_AS_A_WORD = "%%redacted%%"


def commands(line: str, folder: str, wanted: re.Pattern[str] | None = None) -> list[Command]:
    """The commands of a line that starts in `folder`, in order, each with the folder that it runs in.

    With `wanted`, commands in whose text it is not found may be left out, and most lines take a tenth of the time.
    """
    if wanted:
        with suppress(plain.NotPlainError):
            return list(plain.commands(line, Shell(folder, folder), wanted))
    return list(_by_grammar(line, folder, wanted or _ANYTHING))


def _by_grammar(line: str, folder: str, wanted: re.Pattern[str]) -> Iterator[Command]:
    # Imported only now, because tree-sitter is slow to load and most runs need none of it.
    from harness_retro.shell import grammar

    return grammar.commands(line, Shell(folder, folder), wanted)


def is_well_formed(line: str) -> bool:
    from harness_retro.shell import grammar

    return grammar.is_well_formed(line)


def main_command(line: str) -> Command | None:
    """The command that a line is mainly about: the first that neither changes the folder nor only sets variables.

    The line may be redacted, and may be cut short.
    """
    line = without_heredocs(line.replace(REDACTED, _REDACTED_AS_A_WORD))
    try:
        command = _main_among(plain.commands(line, Shell(".", "."), _ANYTHING))
    except plain.NotPlainError:
        command = _main_among(_by_grammar(line, ".", _ANYTHING))
        if (command is None or command.is_substituted) and not is_well_formed(line):
            # The grammar may lose a command that was cut inside a quote or a bracket.
            opening = _BEFORE_ANY_QUOTE.findall(line)[0]
            command = _main_among(_by_grammar(opening, ".", _ANYTHING))
    if command and _REDACTED_AS_A_WORD in line:
        command.words = [word.replace(_REDACTED_AS_A_WORD, REDACTED) for word in command.words]
        command.program = command.program.replace(_REDACTED_AS_A_WORD, REDACTED)
    return command


def spellings_in(line: str, wanted: re.Pattern[str], as_typed: bool) -> Iterator[str]:
    """The commands of a redacted line as text: their words, and with `as_typed`, which is slower, also as written."""
    for command in commands_of_call(line, "/", None if as_typed else wanted):
        yield from spellings_of(command)


def commands_of_call(line: str, folder: str, wanted: re.Pattern[str] | None) -> list[Command]:
    """As `commands`, for a line that may be redacted and may hold long here-documents."""
    return commands(without_heredocs(line.replace(REDACTED, _REDACTED_AS_A_WORD)), folder, wanted)


def spellings_of(command: Command) -> list[str]:
    texts = (" ".join(command.words), " ".join([command.program, *command.words[1:]]), command.as_typed)
    return [text.replace(_REDACTED_AS_A_WORD, REDACTED) for text in texts]


def _main_among(found: Iterable[Command]) -> Command | None:
    """A command in `$(…)` is the main one only if the line has no other, as in `NOW=$(date)`."""
    substituted = None
    for command in found:
        if command.program not in _NOT_MAIN:
            if not command.is_substituted:
                return command
            substituted = substituted or command
    return substituted


def without_setup(line: str) -> str:
    """The line as it was typed, less the `cd x &&`, `NAME=value` and `sudo` that it opens with."""
    return _SETUP.sub("", line.strip(), count=1)


def first_words(line: str) -> tuple[str, ...]:
    """A guess at the program and its first argument, for a line that is not bash or has no main command."""
    found = _FIRST_WORDS.match(without_setup(line))
    assert found
    program = found[1].rpartition("/")[2]
    return (program, found[2]) if found[2] else (program,) if program else ()


def without_heredocs(line: str) -> str:
    """The line less its here-documents, except those that run commands. They are most of a long line."""
    parts, position = [], 0
    while "<<" in line and (start := _HEREDOC.search(line, position)):
        end = re.compile(rf"\n\t*{start[2]}(?![^\n])").search(line, start.end())
        if end is None or not (start[1] or not re.search(r"\$\(|`", line[start.end() : end.start()])):
            break
        parts += [line[position : start.start()], start[3]]
        position = end.end()
    return "".join([*parts, line[position:]])
