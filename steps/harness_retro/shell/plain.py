"""Splits the plain shell lines that most calls are, in a tenth of the grammar's time. Tests hold the two equal."""

import re
from collections.abc import Iterator

from harness_retro.shell.command import CHANGES_FOLDER, Command, Shell, unescaped

_IN_BRACKETS = r"""[^()'"\\`\#<]++|'[^']*+'|"(?>[^"\\`$]++|\\.|\$(?!\())*+"|\\."""
_SUBSTITUTION = rf"""\$\((?>{_IN_BRACKETS}|(?<=\$)\((?>{_IN_BRACKETS})*+\))*+\)"""
_QUOTED = rf"""'[^']*+'|"(?>[^"\\`$]++|\\.|{_SUBSTITUTION}|\$(?!\())*+\""""
_EXPANSION = rf"""{_SUBSTITUTION}|\$\{{[\w:=%\#/.*-]*+\}}|\$(?![('"{{])"""
_WORD = rf"""(?>[^<>\s'"\\$]++|{_QUOTED}|\\[^\n]|{_EXPANSION})++"""
# A command and what ends it. Whatever else is met falls into the last group, and the line is not plain.
_PIECE = re.compile(
    rf"""[ \t]*+((?>[^\n'"\\|&;()`$\#]++|{_QUOTED}|\\.|{_EXPANSION}|(?<=\S)\#|(?<=>)&|&(?=>))*+)"""
    r"""(?:\#[^\n]*+)?(?:(&&\s*+|\|\|\s*+|\|(?!&)\s*+|;(?!;)|[&\n]|\Z)|(.+))""",
    re.DOTALL,
)
_TOKEN = re.compile(rf"(?:(\d?)(>>|>&|>|<|&>>?)[ \t]*+)?({_WORD})", re.DOTALL)
_PART = re.compile(rf"""({_QUOTED})|({_SUBSTITUTION})|((?>[^'"\\$]++|\\.)++|.)""", re.DOTALL)
_HEREDOC = re.compile(r"""(?<!<)<<-?[ ]?(['"]?)(\w+)\1(?=[ \n])([^\n]*)""")
_ASSIGNMENT = re.compile(r"\w+=")
_UNQUOTED_SUBSTITUTION = re.compile(
    rf"""({_SUBSTITUTION})|\\.|'[^']*+'|"((?>[^"\\$]++|\\.|{_SUBSTITUTION}|\$)*+)\"""", re.S
)
_KEYWORDS = ("do", "then", "el", "if", "while", "until", "!", "fi", "}", "{", "case", "fun", "[[")
_BEFORE_A_COMMAND = re.compile(r"(?>(?:do|then|else|elif|if|while|until|!)\s+)++")
_COMPOUND = re.compile(r"(?:done\b|fi\b|\})\s*(\S?)|(\{|case\b|function\b|\[\[)")


def without_heredocs(line: str) -> str:
    """Less the here-documents that are only text."""
    parts, position = [], 0
    while "<<" in line and (start := _HEREDOC.search(line, position)):
        end = re.compile(rf"\n\t*{start[2]}(?![^\n])").search(line, start.end())
        if end is None or not (start[1] or not re.search(r"\$\(|`", line[start.end() : end.start()])):
            break
        parts += [line[position : start.start()], start[3]]
        position = end.end()
    return "".join([*parts, line[position:]])


def plain_commands(line: str, folder: str, wanted: re.Pattern[str]) -> list[Command] | None:
    """At least the commands in whose text `wanted` is found. None if the line needs the grammar."""
    found: list[Command] = []
    shell, separator = Shell(folder, folder), ""
    for text, next_separator, rest in _PIECE.findall(line):
        is_piped, separator = separator.rstrip() == "|", next_separator
        if text.startswith(_KEYWORDS):
            if keywords := _BEFORE_A_COMMAND.match(text):
                text = text[keywords.end() :]
            compound = _COMPOUND.match(text)
            if (keywords and is_piped) or (compound and compound.group(1, 2) != ("", None)):
                return None
        if rest or ("<<" in text and "<<" in re.sub(_QUOTED, "", text, flags=re.DOTALL)):
            return None
        if text.startswith(CHANGES_FOLDER) or wanted.search(text):
            if (commands := _commands_of(text, shell, is_piped, wanted)) is None:
                return None
            found += commands
    return found


def _commands_of(text: str, shell: Shell, is_piped: bool, wanted: re.Pattern[str]) -> list[Command] | None:
    inner: list[Command] = []
    for substitution in filter(wanted.search, _substitutions(text)) if "$(" in text else ():
        if is_piped or (commands := plain_commands(substitution[2:-1], shell.folder, wanted)) is None:
            return None
        inner += commands
    command = Command([], shell.folder, is_piped)
    for descriptor, operator, word in _TOKEN.findall(text):
        if operator:
            command.redirect(descriptor, operator, _unquoted(word))
        elif command.words or not _ASSIGNMENT.match(word):
            command.words.append(_unquoted(word) if '"' in word or "'" in word or "\\" in word else word)
    command.drop_launchers()
    shell.follow(command)
    return [command, *inner] if command.words else inner


def _substitutions(text: str) -> Iterator[str]:
    for bare, in_quotes in _UNQUOTED_SUBSTITUTION.findall(text):
        yield from filter(None, [bare, *re.findall(rf"({_SUBSTITUTION})|\\.", in_quotes, re.DOTALL)])


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word:
        return unescaped(word)
    if word[0] in "'\"" and word.find(word[0], 1) == len(word) - 1:
        return word[1:-1]
    return "".join(quoted[1:-1] or inner or unescaped(bare) for quoted, inner, bare in _PART.findall(word))
