"""Whether the hook works. It has to fail in silence, so `status` and the page find that out here."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.text import ago, one_line
from harness_retro.watchdog import beat, client_hooks
from harness_retro.watchdog.clock import DAY
from harness_retro.watchdog.places import Places

_INSTALL = "run `harness-retro watchdog install`"
# The event that makes the hook load the most.
_TRIAL = json.dumps({"session_id": "trial", "hook_event_name": "StopFailure", "error": "unknown"})
_SECONDS = 30


def hook_warnings(places: Places, last_beat_at: float, now: float) -> list[str]:
    fault = _fault_of_installation(places, has_recent_beat=last_beat_at > now - DAY)
    return [fault] if fault else _recent_failure(places, last_beat_at, now)


def _fault_of_installation(places: Places, has_recent_beat: bool) -> str | None:
    remembered = client_hooks.remembered_settings_file(places)
    path = remembered or client_hooks.users_settings_file()
    try:
        installed = client_hooks.installed_in(path)
    except (BadInputError, OSError) as error:
        return f"The heartbeat hook cannot be checked: {error}"
    if installed.are_disabled:
        return f"disableAllHooks in {path} turns the heartbeat hook off, so no session is seen; remove that line."
    # Release 0.1.0 did not remember the file that `--settings` named.
    if installed.missing and (remembered or not has_recent_beat):
        which = f" for {', '.join(installed.missing)}" if installed.commands else ""
        return f"{path} has no heartbeat hook{which}, so sessions are not watched; {_INSTALL}."
    if fault := next(filter(None, (_fault_of_command(it, places) for it in installed.commands)), None):
        return f"The heartbeat hook in {path} {fault}; {_INSTALL}."
    if installed.commands and (cause := _failure_of_trial(places)):
        remedy = f"Check the free space and the permissions of {places.sessions}, then {_INSTALL}."
        return f"The heartbeat hook is failing ({cause}), so sessions are not watched. {remedy}"
    return None


def _fault_of_command(command: str, places: Places) -> str | None:
    """It is only read, never run: the settings file may be a repository's."""
    try:
        python, isolated, _no_site, script, folder = shlex.split(command)[:5]
    except ValueError:
        isolated = ""
    if isolated != "-I":
        # The owner wrote this one, around `watchdog beat`.
        return None
    if gone := next((path for path in (python, script) if not os.path.exists(path)), None):
        return f"is failing, since {gone} is gone"
    if os.path.realpath(folder) != os.path.realpath(places.sessions):
        return f"writes to {folder}, where this watchdog does not look"
    is_ours = os.path.samefile(python, sys.executable) and os.path.samefile(script, beat.__file__)
    return None if is_ours else "runs another Python or another copy of harness-retro, so it cannot be checked"


def _failure_of_trial(places: Places) -> str | None:
    """Runs our hook beside the real heartbeats, where it meets the same disk and permissions."""
    try:
        places.create()
        with tempfile.TemporaryDirectory(prefix=".trial-", dir=places.sessions) as folder:
            command = client_hooks.hook_arguments(folder)
            done = subprocess.run(command, input=_TRIAL.encode(), capture_output=True, timeout=_SECONDS, check=False)
            if Path(folder, "trial.beat").exists():
                return None
            if (note := Path(beat.fault_file(folder))).exists():
                return _noted_cause(note)
            return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it wrote nothing"
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(getattr(error, "strerror", None) or error)


def _recent_failure(places: Places, last_beat_at: float, now: float) -> list[str]:
    note = Path(beat.fault_file(str(places.sessions)))
    if not note.is_file() or (failed_at := note.stat().st_mtime) < now - DAY:
        return []
    failed = f"The heartbeat hook failed {ago(failed_at, now)} ({_noted_cause(note)})"
    if last_beat_at > failed_at:
        return [f"{failed} and has worked since. A session's state may be out of date."]
    return [f"{failed}, and no heartbeat has come since. If it goes on, {_INSTALL}."]


def _noted_cause(note: Path) -> str:
    """An empty file takes no space, so the hook can often make the note where it cannot fill it."""
    return one_line(note.read_text(encoding="utf-8", errors="replace")) or "the disk may be full"
