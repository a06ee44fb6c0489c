"""A shell line's simple commands. Nothing is run."""

import re

from msgspec import Struct, field

from harness_retro.core import paths

# Programs that only start the program named after their own options.
_LAUNCHERS = {"sudo", "env", "time", "timeout", "nice", "nohup", "command", "exec", "xargs"}
_LAUNCHER_OPTION = re.compile(r"-|\w+=|\d+[smh]?$|\{\}$")
CHANGES_FOLDER = ("cd", "pushd", "popd")
_LONGEST_PATH = 4096
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


class Command(Struct):
    # The program and its arguments, unquoted. Variables stay as they were typed.
    words: list[str]
    folder: str
    reads_pipe: bool = False
    writes_file: bool = False
    input_files: list[str] = field(default_factory=list)
    # From its first word, which may be a launcher, to its last argument.
    as_typed: str = ""
    # Set by `drop_launchers`; empty if there are no words.
    program: str = ""

    def redirect(self, descriptor: str, operator: str, target: str) -> None:
        if operator == "<":
            self.input_files.append(target)
        elif operator in (">", ">>", ">|", "&>", "&>>") and descriptor in ("", "1"):
            self.writes_file = True

    def drop_launchers(self) -> None:
        words, first = self.words, 0
        while first < len(words):
            if (program := paths.file_name(words[first]).removesuffix(".exe")) not in _LAUNCHERS:
                self.program = program
                break
            first += 1
            while first < len(words) and _LAUNCHER_OPTION.match(words[first]):
                first += 1
        del words[:first]


class Shell(Struct):
    folder: str
    previous: str

    def follow(self, command: Command) -> None:
        if command.program in ("cd", "pushd"):
            target = next((word for word in command.words[1:] if word not in ("--", "-L", "-P")), "~")
            destination = self.previous if target == "-" else paths.join(self.folder, target)
            self.previous, self.folder = self.folder, destination[:_LONGEST_PATH]
        elif command.program == "popd":
            self.folder = self.previous


def unescaped(text: str) -> str:
    """Of a word outside quotes. A Windows path keeps its backslashes."""
    return text if "\\" not in text or paths.is_windows(text) else _ESCAPE.sub(r"\1", text)
