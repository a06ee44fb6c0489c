"""`watchdog install` and `uninstall`: the hooks and the timer together."""

import shlex
from pathlib import Path

from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_bytes
from harness_retro.watchdog import client_hooks, timer_control
from harness_retro.watchdog.events import EVENTS
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.telegram import TOKEN_VARIABLE
from harness_retro.watchdog.timers import Timer, timer_for

_VARIABLES = b"# Variables for the timer's cycles, one NAME=value a line.\n# TELEGRAM_BOT_TOKEN=\n"


def show_install(settings: Path, places: Places) -> None:
    """A dry run. It shows only our part of the client's settings, since the rest may hold secrets."""
    command, timer = client_hooks.hook_command(places), timer_for(places)
    verb = "would get" if client_hooks.edited(settings, command) else "already has"
    say(f"{settings} {verb} this hook for {', '.join(EVENTS)}:\n\n{command}\n")
    for path, content in timer.files.items():
        say(f"{path} would be:\n\n{content.decode(errors='replace')}")
    say("\n".join(["Then it would run:", *map(shlex.join, [*timer.stop, *timer.start])]))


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
    if fault := timer_control.try_to_run(timer.probe):
        warn(f"no timer was installed ({fault}); keep `harness-retro watchdog run` going in its place.")
        return
    _replace_timer(timer, places)
    say(f"Started the timer {list(timer.files)[-1]}.")
    say(f"It has only PATH from this shell. Put {TOKEN_VARIABLE}, and what the client needs, in {places.variables}.")
    say(f"With no token, alerts go to {places.alerts} alone.")


def _replace_timer(timer: Timer, places: Places) -> None:
    # The files come first, so that the earlier timer goes on if they cannot be written.
    for path, text in timer.files.items():
        write_bytes(path, text)
        # launchd refuses a file that others may write.
        path.chmod(0o644)
    if fault := timer_control.stop(timer, places):
        raise BadInputError(f"the earlier timer did not stop ({fault}), so the new one was not started; install again.")
    if fault := timer_control.start(timer):
        raise BadInputError(
            f"the timer did not start ({fault}), so no timer runs now; `{shlex.join(timer.log)}` may say why. "
            "Mend that and install again, or use `harness-retro watchdog run`."
        )


def uninstall(settings: Path, places: Places, is_dry: bool) -> None:
    timer, content = timer_for(places), client_hooks.edited(settings, None)
    present, verb = [path for path in timer.files if path.exists()], "Would remove" if is_dry else "Removed"
    if content and not is_dry:
        write_bytes(settings, content)
    if not is_dry:
        client_hooks.forget_settings_file(settings, places)
    say(f"{verb} the heartbeat hooks from {settings}." if content else f"{settings} has no heartbeat hooks.")
    if present:
        if not is_dry:
            _remove_timer(timer, places)
        say(f"{verb} {' and '.join(map(str, present))}.")
    # The system keeps a timer loaded after its files are deleted.
    elif not timer_control.is_loaded(timer):
        say("There is no timer.")
    elif is_dry or _remove_timer(timer, places):
        say(f"{'Would stop' if is_dry else 'Stopped'} the timer, whose files are gone already.")
    say(f"The history stays in {places.top}.")


def _remove_timer(timer: Timer, places: Places) -> bool:
    """True if it is known to have stopped. Its files go in any case, so that it does not come back at a login."""
    stop_fault = timer_control.try_to_run(timer.probe) or timer_control.stop(timer, places)
    for path in timer.files:
        path.unlink(missing_ok=True)
    for fault in filter(None, [stop_fault, *map(timer_control.try_to_run, timer.after_removal)]):
        warn(f"{fault}; the timer may go on until you log out.")
    return not stop_fault
