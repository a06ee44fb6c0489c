"""Programs that only start another one, which is named after their own options: `sudo`, `timeout` and the like."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Launcher(NamedTuple):
    # The options that take a value: the letters of the short ones, and the names of the long ones.
    short: str = ""
    long: tuple[str, ...] = ()
    # The short form of `--chdir`, which names the folder that the program runs in.
    chdir: str = ""
    # Options with which it starts nothing.
    only_asks: tuple[str, ...] = ()
    # Arguments of its own between its options and the program.
    operands: int = 0


LAUNCHERS = {
    "builtin": Launcher(),
    "command": Launcher(only_asks=("-v", "-V")),
    "env": Launcher("uCPa", ("unset", "chdir", "argv0"), chdir="C"),
    "exec": Launcher("a"),
    "nice": Launcher("n", ("adjustment",)),
    "nohup": Launcher(),
    "sudo": Launcher(
        "CDghpRrTtUu",
        ("close-from", "chdir", "group", "host", "prompt", "chroot", "role", "command-timeout", "type", "user"),
        chdir="D",
    ),
    "time": Launcher("fo", ("format", "output")),
    "timeout": Launcher("ks", ("kill-after", "signal"), operands=1),
    "xargs": Launcher("adEIJLnPRSs", ("arg-file", "delimiter", "max-args", "max-procs", "max-chars")),
}
_ASSIGNMENT = re.compile(r"\w+=")


def launch(launcher: Launcher, words: Sequence[str], place: int) -> tuple[int, str] | None:
    """Reads a launcher's arguments from `words[place]` on. None if it starts no program.

    Returns the place of the program that it starts, and the folder that it starts it in, if it names one.
    """
    folder, operands = "", launcher.operands
    while place < len(words):
        word = words[place]
        if word in launcher.only_asks:
            return None
        if word.startswith("-"):
            option, value = _option_with_value(launcher, word)
            if option and value is None and (place := place + 1) < len(words):
                value = words[place]
            if value and option in (launcher.chdir, "chdir"):
                folder = value
        elif operands:
            operands -= 1
        elif not _ASSIGNMENT.match(word):
            return place, folder
        place += 1
    return None


def _option_with_value(launcher: Launcher, word: str) -> tuple[str | None, str | None]:
    """The word's option that takes a value, if any, and that value if the word holds it too: `-Eubob`, `--user=bob`."""
    if word.startswith("--"):
        name, has_value, value = word[2:].partition("=")
        return (name, value if has_value else None) if name in launcher.long else (None, None)
    for end, letter in enumerate(word[1:], start=2):
        if letter in launcher.short:
            return letter, word[end:] or None
    return None, None
