"""Starts and stops the timer, and asks the system afterwards whether that happened.

launchctl's exit codes cannot tell. `bootout` returns while the job is still going, and may then succeed or fail (36).
It also fails for a job that is not loaded (3). Until the job is gone, `bootstrap` fails as for any other fault (5).
"""

import shlex
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from harness_retro.core.console import say
from harness_retro.core.text import one_line
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.timers import Timer

# By default launchd kills a job at most 20 seconds after asking it to end.
PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.1


def is_loaded(timer: Timer) -> bool:
    return try_to_run(timer.is_loaded) is None


def start(timer: Timer) -> str | None:
    """None if the timer is loaded afterwards, else what went wrong."""
    for command in timer.start:
        if fault := try_to_run(command):
            return fault
    return None if is_loaded(timer) else f"`{shlex.join(timer.start[-1])}` succeeded, but the timer is not loaded"


def stop(timer: Timer, places: Places) -> str | None:
    """None once the timer is gone, or if there was none. Else what went wrong."""
    with ExitStack() as held:
        if places.top.exists() and is_loaded(timer):
            _keep_cycles_out(places, held)
        faults = [fault for command in timer.stop if (fault := try_to_run(command))]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while is_loaded(timer):
            if time.monotonic() >= deadline:
                return faults[0] if faults else f"the timer is still loaded after {PATIENCE_SECONDS} s"
            time.sleep(_POLL_SECONDS)
    return None


def _keep_cycles_out(places: Places, held: ExitStack) -> None:
    """launchd would end a running cycle, perhaps as it starts a session. One that hangs is not waited for."""
    lock = FileLock(places.lock, mode=0o600)
    try:
        held.enter_context(lock.acquire(blocking=False))
    except Timeout:
        say("Waiting for the cycle that is running.", sys.stderr)
        with suppress(Timeout):
            held.enter_context(lock.acquire(timeout=PATIENCE_SECONDS))


def try_to_run(command: list[str]) -> str | None:
    """Runs the command. None if it succeeds, else what went wrong."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False)
    except FileNotFoundError:
        return f"there is no {command[0]}"
    except subprocess.TimeoutExpired:
        return f"`{shlex.join(command)}` did not answer"
    said = one_line(done.stderr.decode(errors="replace")) or f"exit code {done.returncode}"
    return f"`{shlex.join(command)}`: {said}" if done.returncode else None
