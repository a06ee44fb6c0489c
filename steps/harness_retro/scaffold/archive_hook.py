"""`archive --install` and `--uninstall`: the hook that runs `archive` when a session ends."""

import copy
import os
import re
import shlex
import sys
from pathlib import Path

from harness_retro.core.console import say, warn
from harness_retro.core.files import Json
from harness_retro.harness.own_hooks import handlers_of, read_settings, with_handler
from harness_retro.patches.applying import FileChange, write_changes
from harness_retro.patches.json_rewrite import rewritten
from harness_retro.patches.showing import diff_for_the_terminal
from harness_retro.redaction.redactor import Redactor

_EVENT = "SessionEnd"
# The most that the client allows. Without a timeout, it gives all the hooks of this event 1.5 seconds together.
_SECONDS = 60
# The hook runs in the session's repository, and -P keeps Python from importing that repository's modules.
_ARGUMENTS = ("-P", "-m", "harness_retro", "archive")
_ARCHIVE = re.compile(
    r"""harness[-_]retro(?:\.exe)?["']?\s+archive(?![\w-])(?![^;&|\n]*--(?:status|forget|rewrite|(?:un)?install))"""
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
# Redirections, PowerShell's opening `&`, and the endings that detach a command or hide its failure.
_NO_FURTHER_COMMAND = re.compile(r"\d?>&\d|&>|^\s*&|(?:\|\|\s*(?:true|:|exit 0)|[&;])\s*$")


def archive_handler(own_home: Path, harness: Path | None) -> Json:
    """It names this installation's Python by its whole path, because the client's PATH may be another."""
    program = Path(sys.executable).as_posix()
    arguments = [*_ARGUMENTS, *(["--harness", harness.as_posix()] if harness else [])]
    command = shlex.join([program, *arguments])
    if sys.platform == "win32":
        # The shell is Git Bash or PowerShell, which quote a program differently. With `args` the client uses neither.
        if command != " ".join([program, *arguments]):
            return {"type": "command", "command": program, "args": arguments, "timeout": _SECONDS}
    elif os.environ.get("HARNESS_RETRO_HOME"):
        # A client that is started from the desktop lacks the variables of the shell's profile.
        command = f"HARNESS_RETRO_HOME={shlex.quote(str(own_home))} {command}"
    return {"type": "command", "command": command, "timeout": _SECONDS}


def install(path: Path, handler: Json, redact: Redactor, is_dry: bool) -> None:
    """A hook that the owner wrote stays as it is, except that it gets a timeout if it has none."""
    text, before = read_settings(path, [_EVENT])
    after = copy.deepcopy(before)
    by_hand = [it for it in handlers_of(after, _EVENT) if _archives(it) and not _is_installed(it)]
    for it in by_hand:
        it.setdefault("timeout", _SECONDS)
    after = with_handler(after, [_EVENT], None if by_hand else handler, _is_installed)
    if after == before:
        say(f"{path} has {'your own' if by_hand else 'the'} archive hook already.")
    else:
        _change(path, text, after, redact, is_dry)
        had_one = any(map(_archives, handlers_of(before, _EVENT)))
        what = "updated the archive hook in" if had_one else "added the archive hook to"
        say(f"This would have {what} {path}." if is_dry else f"{what.capitalize()} {path}.")
        if not is_dry:
            say("From the next session on, each one is taken into the event store when it ends.")
            say(f"Run `harness-retro archive` once now: a long history can take more than the hook's {_SECONDS} s.")
    if before.get("disableAllHooks") is True:
        warn(f"{path} has disableAllHooks, so the client runs no hook; remove that, or run `archive` from a timer.")


def uninstall(path: Path, redact: Redactor, is_dry: bool) -> None:
    text, before = read_settings(path, [_EVENT])
    after = with_handler(before, [_EVENT], None, lambda it: _archives(it) and not _does_more(it))
    is_left = any(map(_archives, handlers_of(after, _EVENT)))
    if after != before:
        _change(path, text, after, redact, is_dry)
        say(f"{'This would have removed' if is_dry else 'Removed'} the archive hook from {path}.")
        say("The event store keeps what it holds.")
    elif not is_left:
        say(f"{path} has no archive hook.")
    if is_left:
        warn(f"a {_EVENT} hook in {path} runs `archive` beside other commands, so it stays; edit it by hand.")


def _change(path: Path, text: str, settings: Json, redact: Redactor, is_dry: bool) -> None:
    change = FileChange(path, path.name, text if path.exists() else None, rewritten(text, settings))
    if not is_dry:
        write_changes([change])
    say(f"{diff_for_the_terminal([change], redact)}\n")


def _line_of(handler: Json) -> str:
    arguments = handler["args"] if isinstance(handler.get("args"), list) else []
    return " ".join(map(str, [handler.get("command"), *arguments]))


def _archives(handler: Json) -> bool:
    return _ARCHIVE.search(_line_of(handler)) is not None


def _is_installed(handler: Json) -> bool:
    """By this command, though perhaps by an installation that has since moved."""
    return _archives(handler) and " ".join(_ARGUMENTS) in _line_of(handler) and not _does_more(handler)


def _does_more(handler: Json) -> bool:
    """Whether its shell line holds a second command."""
    line = _NO_FURTHER_COMMAND.sub("", _QUOTED.sub("", str(handler.get("command"))))
    return "args" not in handler and re.search(r"[;&|\n]", line.strip()) is not None
