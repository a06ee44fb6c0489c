"""Splits simple shell lines, which most are, in a tenth of the grammar's time. Tests check that both agree."""

import re
from collections.abc import Iterator

from harness_retro.shell.command import Command, Shell, unescaped

_IN_BRACKETS = r"""[^()'"\\`\#<]++|'[^']*+'|"(?>[^"\\`$]++|\\.|\$(?!\())*+"|\\."""
_SUBSTITUTION = rf"""\$\((?>{_IN_BRACKETS}|(?<=\$)\((?>{_IN_BRACKETS})*+\))*+\)"""
_QUOTED = rf"""'[^']*+'|"(?>[^"\\`$]++|\\.|{_SUBSTITUTION}|\$(?!\())*+\""""
_EXPANSION = rf"""{_SUBSTITUTION}|\$\{{[\w:=%\#/.*-]*+\}}|\$(?![('"{{])"""
_WORD = rf"""(?>[^<>\s'"\\$]++|{_QUOTED}|\\[^\n]|{_EXPANSION})++"""
# A command and what ends it. Whatever else is met falls into the last group, and the line is not plain.
_PIECE = re.compile(
    rf"""(?>[ \t]++|\\\n)*+((?>[^\n'"\\|&;()`$\#]++|{_QUOTED}|\\.|{_EXPANSION}|(?<=\S)\#|(?<=>)&|&(?=>))*+)"""
    r"""(?:\#[^\n]*+)?(?:(&&\s*+|\|\|\s*+|\|(?!&)\s*+|;(?!;)|[&\n]|\Z)|(.+))""",
    re.DOTALL,
)
_TOKEN = re.compile(rf"(?:(\d?)(>>|>&|>|<|&>>?)[ \t]*+)?({_WORD})", re.DOTALL)
_PART = re.compile(rf"""({_QUOTED})|({_SUBSTITUTION})|((?>[^'"\\$]++|\\.)++|.)""", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_UNQUOTED_SUBSTITUTION = re.compile(
    rf"""({_SUBSTITUTION})|\\.|'[^']*+'|"((?>[^"\\$]++|\\.|{_SUBSTITUTION}|\$)*+)\"""", re.S
)
_KEYWORDS = ("do", "then", "el", "if", "while", "until", "!", "fi", "}", "{", "case", "fun", "[[")
_BEFORE_A_COMMAND = re.compile(r"(?>(?:do|then|else|elif|if|while|until|!)\s+)++")
_COMPOUND = re.compile(r"(?:done\b|fi\b|\})\s*(\S?)|(\{|case\b|function\b|\[\[)")


class NotPlainError(Exception):
    """The line needs the grammar."""


def commands(line: str, shell: Shell, wanted: re.Pattern[str]) -> Iterator[Command]:
    """At least the commands in whose text `wanted` is found, up to the first thing that is not plain."""
    separator = ""
    for text, next_separator, rest in _PIECE.findall(line):
        is_piped, separator = separator.rstrip() == "|", next_separator
        if text.startswith(_KEYWORDS):
            if keywords := _BEFORE_A_COMMAND.match(text):
                text = text[keywords.end() :]
            compound = _COMPOUND.match(text)
            if (keywords and is_piped) or (compound and compound.group(1, 2) != ("", None)):
                raise NotPlainError
        if rest or ("<<" in text and "<<" in re.sub(_QUOTED, "", text, flags=re.DOTALL)):
            raise NotPlainError
        if "cd" in text or "pushd" in text or "popd" in text or wanted.search(text):
            yield from _commands_of(text, shell, is_piped, wanted)


def _commands_of(text: str, shell: Shell, is_piped: bool, wanted: re.Pattern[str]) -> list[Command]:
    """The command, and then those in its substitutions."""
    inner: list[Command] = []
    for substitution in filter(wanted.search, _substitutions(text)) if "$(" in text else ():
        if is_piped:
            raise NotPlainError
        inner += commands(substitution[2:-1], shell.subshell(), wanted)
    for substituted in inner:
        substituted.is_substituted = True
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
