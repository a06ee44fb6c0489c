"""Names the script that a shell line runs."""

import re
from functools import lru_cache
from itertools import takewhile

from harness_retro.core import paths
from harness_retro.core.text import one_line, shorten
from harness_retro.shell import parser

_INTERPRETER = re.compile(r"(?:(?:ba|z|da)?sh|python[\d.]*|node|bun|deno|tsx|npx|uvx?|ruby|perl|php|pwsh|powershell)")
_SCRIPT = re.compile(r".+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|cmd|bat)")
# Programs that a line may run around its script.
_HELPERS = {"cd", "jq", "echo", "printf", "test", "grep", "exit", "cat", "hook", "source", ".", "true", "false"}
# Those, and what inline code is mostly made of.
_NEVER_THE_POINT = _HELPERS | {"command", "[", "[[", "which", "type", "export", "set", "read", ":"}
_SHELL = re.compile(r"(?:ba|z|da)?sh")
_PLAIN_WORD = re.compile(r"[a-z][a-z-]*")
_SMALL_WORDS = re.compile(r" (?:the|an?|this|that|is|are|whether|if|unless|not|any|you|when|to|of|for|and|or) ")
_NAME_LENGTH = 50


def script_name(command: str) -> str | None:
    """The file name of the script that a hook's command runs; None for inline shell code, and for a prompt."""
    if _is_prose(command):
        return None
    # Backslashes before a name are a Windows path's, which the shell parser would drop.
    command = re.sub(r"\\(?=[\w.])", "/", command)
    programs = []
    for simple in parser.commands(command, "/"):
        if _INTERPRETER.fullmatch(simple.program):
            arguments = [word for word in simple.words[1:] if not word.startswith("-") and not _is_code(word)]
            scripts = [word for word in arguments if _SCRIPT.fullmatch(word)] or [w for w in arguments if "/" in w]
            if scripts:
                return paths.file_name(scripts[0])
        elif simple.program not in _HELPERS:
            if "/" in simple.words[0] or _SCRIPT.fullmatch(simple.program):
                return simple.program
            programs.append(simple.program)
    is_one_program = len(programs) == 1 and not set(command) & set("|;&")
    return programs[0] if is_one_program else None


def _is_code(word: str) -> bool:
    return " " in paths.file_name(word) or not set(word).isdisjoint("<>|;")


def _is_prose(text: str) -> bool:
    """A hook of the type `prompt` or `agent` is shown by its prompt, and any hook may be by its status message."""
    first, _, rest = text.strip().partition(" ")
    if not first.rstrip(":,.").replace("-", "").isalpha() or _INTERPRETER.fullmatch(first.lower()):
        return first.startswith(("$ARGUMENTS", "#"))
    if first in _NEVER_THE_POINT or (first in ("if", "for", "while", "case") and re.search(r";|\n|esac", rest)):
        return False
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", rest)
    is_sentence = first.istitle() and "-" not in first and re.match(r"[^\s/.$-]", rest)
    ends_like_one = re.search(r"[^\W\d][.?!…]+$", rest)
    return bool(
        is_sentence
        or ends_like_one
        or not first.isascii()
        or "$ARGUMENTS" in rest
        or _SMALL_WORDS.search(f" {re.split('[;&|]', unquoted)[0]} ")
    )


@lru_cache(maxsize=1000)
def short_name(command: str) -> str:
    """A hook's script, else its program with the plain words after it, else the start of its text."""
    name = script_name(command)
    if name and (_SCRIPT.fullmatch(name) or "/" in command.partition(name)[0]):
        return name
    words = [] if _is_prose(command) else _main_words(command)
    return shorten(one_line(" ".join(words) or command), _NAME_LENGTH)


def _main_words(command: str, depth: int = 2) -> list[str]:
    for simple in parser.commands(command, "/"):
        if _SHELL.fullmatch(simple.program) and depth and len(simple.words) > 2 and simple.words[1] in ("-c", "-lc"):
            return _main_words(simple.words[2], depth - 1)
        if simple.program not in _NEVER_THE_POINT and not simple.is_substituted:
            if _SCRIPT.fullmatch(simple.program) or _INTERPRETER.fullmatch(simple.program):
                return [name] if (name := script_name(simple.as_typed)) else []
            # `${TOOL:-tool}` is mostly its default.
            program = simple.program.rpartition(":-")[2].removesuffix("}")
            return [program, *takewhile(_PLAIN_WORD.fullmatch, simple.words[1:])]
    return []
