"""`watchdog install` and `uninstall`: the hooks and the timer together."""

import shlex
import subprocess
from pathlib import Path

from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_bytes
from harness_retro.core.text import one_line
from harness_retro.watchdog import client_hooks
from harness_retro.watchdog.events import EVENTS
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.telegram import TOKEN_VARIABLE
from harness_retro.watchdog.timers import timer_for

_VARIABLES = b"# Variables for the timer's cycles, one NAME=value a line.\n# TELEGRAM_BOT_TOKEN=\n"


def show_install(settings: Path, places: Places) -> None:
    """A dry run. It shows only our part of the client's settings, since the rest may hold secrets."""
    command, timer = client_hooks.hook_command(places), timer_for(places)
    verb = "would get" if client_hooks.edited(settings, command) else "already has"
    say(f"{settings} {verb} this hook for {', '.join(EVENTS)}:\n\n{command}\n")
    for path, content in timer.files.items():
        say(f"{path} would be:\n\n{content.decode(errors='replace')}")
    say("\n".join(["Then it would run:", *map(shlex.join, timer.start)]))


def install(settings: Path, places: Places) -> None:
    timer, content = timer_for(places), client_hooks.edited(settings, client_hooks.hook_command(places))
    places.create()
    if not places.variables.exists():
        places.variables.touch(0o600)
        write_bytes(places.variables, _VARIABLES)
    if content:
        write_bytes(settings, content)
    client_hooks.remember_settings_file(settings, places)
    say(f"Added the heartbeat hooks to {settings}." if content else f"{settings} has the heartbeat hooks already.")
    if fault := _try_to_run(timer.probe):
        warn(f"no timer was installed ({fault}); keep `harness-retro watchdog run` going in its place.")
        return
    _try_to_run(timer.stop)
    for path, text in timer.files.items():
        write_bytes(path, text)
    for command in timer.start:
        if fault := _try_to_run(command):
            raise BadInputError(f"the timer did not start ({fault}); mend that, or use `harness-retro watchdog run`.")
    say(f"Started the timer {list(timer.files)[-1]}.")
    say(f"It has only PATH from this shell. Put {TOKEN_VARIABLE}, and what the client needs, in {places.variables}.")
    say(f"With no token, alerts go to {places.alerts} alone.")


def uninstall(settings: Path, places: Places, is_dry: bool) -> None:
    timer, content = timer_for(places), client_hooks.edited(settings, None)
    present, verb = [path for path in timer.files if path.exists()], "Would remove" if is_dry else "Removed"
    if content and not is_dry:
        write_bytes(settings, content)
    if not is_dry:
        client_hooks.forget_settings_file(settings, places)
    say(f"{verb} the heartbeat hooks from {settings}." if content else f"{settings} has no heartbeat hooks.")
    if present and not is_dry:
        faults = [_try_to_run(timer.stop)]
        for path in present:
            path.unlink()
        for fault in filter(None, [*faults, *map(_try_to_run, timer.after_removal)]):
            warn(f"{fault}; the timer may go on until you log out.")
    say(f"{verb} {' and '.join(map(str, present))}." if present else "There is no timer.")
    say(f"The history stays in {places.top}.")


def _try_to_run(command: list[str]) -> str | None:
    """Runs the command. None if it succeeds, else what went wrong."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False)
    except FileNotFoundError:
        return f"there is no {command[0]}"
    except subprocess.TimeoutExpired:
        return f"`{shlex.join(command)}` did not answer"
    said = one_line(done.stderr.decode(errors="replace")) or f"exit code {done.returncode}"
    return f"`{shlex.join(command)}`: {said}" if done.returncode else None
