"""One simple command of a shell line, and the shell's working folder as the line goes on."""

import re

from harness_retro.core import paths
from harness_retro.shell.launchers import LAUNCHERS, launch

CHANGES_FOLDER = ("cd", "pushd", "popd")
# These bound the work on a line that does nothing but change folders.
_LONGEST_PATH, _DEEPEST_STACK = 4096, 100
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_STACK_POSITION = re.compile(r"[+-]\d{1,3}")


class Command:
    __slots__ = ("as_typed", "folder", "input_files", "is_substituted", "program", "reads_pipe", "words", "writes_file")

    def __init__(self, words: list[str], folder: str, reads_pipe: bool = False, as_typed: str = "") -> None:
        # The program and its arguments, unquoted. Variables stay as they were typed.
        self.words = words
        self.folder, self.reads_pipe, self.writes_file = folder, reads_pipe, False
        self.input_files: list[str] = []
        # From its first word, which may be a launcher, to its last argument. Only the grammar fills it in.
        self.as_typed = as_typed
        # Set by `drop_launchers`; empty if there are no words.
        self.program = ""
        # It stands in `$(…)` or the like, so it only supplies words to another command.
        self.is_substituted = False

    def redirect(self, descriptor: str, operator: str, target: str) -> None:
        if operator == "<":
            self.input_files.append(target)
        elif operator in (">", ">>", ">|", "&>", "&>>") and descriptor in ("", "1"):
            self.writes_file = True

    def drop_launchers(self) -> None:
        """Turns `sudo -u bob env -C src cat a.py` into `cat a.py`, run in `src`."""
        words, first = self.words, 0
        while first < len(words):
            program = paths.file_name(words[first]).removesuffix(".exe")
            if program not in LAUNCHERS or (launched := launch(LAUNCHERS[program], words, first + 1)) is None:
                self.program = program
                break
            first, folder = launched
            if folder:
                # The shell opens a redirection before the launcher leaves the folder.
                self.input_files = [paths.join(self.folder, file) for file in self.input_files]
                self.folder = paths.join(self.folder, folder)[:_LONGEST_PATH]
        del words[:first]


class Shell:
    __slots__ = ("folder", "previous", "stack")

    def __init__(self, folder: str, previous: str, stack: tuple[str, ...] = ()) -> None:
        self.folder = folder
        # Where `cd -` leads.
        self.previous = previous
        # What `pushd` has put aside, the latest first.
        self.stack = stack

    def subshell(self) -> "Shell":
        return Shell(self.folder, self.previous, self.stack)

    def follow(self, command: Command) -> None:
        if command.program not in CHANGES_FOLDER:
            return
        target = next((word for word in command.words[1:] if word not in ("--", "-L", "-P", "-e")), None)
        if command.program == "cd":
            self._enter(self._resolve("~" if target is None else target))
            return
        folders = self._pushed(target) if command.program == "pushd" else self._popped(target)
        if folders:
            self.stack = folders[1:_DEEPEST_STACK]
            self._enter(folders[0])

    def _pushed(self, target: str | None) -> tuple[str, ...]:
        """The working folder and the stack after a `pushd`. Without a folder it swaps or rotates them."""
        folders = (self.folder, *self.stack)
        if target is None:
            return (*folders[1:2], folders[0], *folders[2:])
        if _STACK_POSITION.fullmatch(target):
            place = self._place(target)
            return folders[place:] + folders[:place]
        return (self._resolve(target), *folders)

    def _popped(self, target: str | None) -> tuple[str, ...]:
        """The same after a `popd`. Empty if there is nothing to return to."""
        folders = (self.folder, *self.stack)
        place = self._place(target) if target and _STACK_POSITION.fullmatch(target) else 0
        return folders[:place] + folders[place + 1 :]

    def _place(self, position: str) -> int:
        """`+1` counts from the working folder, and `-1` from the bottom of the stack."""
        return int(position) if position[0] == "+" else len(self.stack) + int(position)

    def _resolve(self, target: str) -> str:
        return self.previous if target == "-" else paths.join(self.folder, target)[:_LONGEST_PATH]

    def _enter(self, folder: str) -> None:
        self.previous, self.folder = self.folder, folder


def unescaped(text: str) -> str:
    """A word outside quotes, without its backslashes. A Windows path keeps them."""
    return text if "\\" not in text or paths.is_windows(text) else _ESCAPE.sub(r"\1", text)
