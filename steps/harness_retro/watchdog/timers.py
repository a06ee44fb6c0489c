"""The system's two-minute timer: systemd user units, or a launchd job."""

import os
import plistlib
import sys
from dataclasses import dataclass
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.text import ACTIVE_CHARACTERS
from harness_retro.watchdog.clock import CYCLE_SECONDS
from harness_retro.watchdog.places import Places

NAME = "harness-retro-watchdog"
_TICK = [sys.executable, "-P", "-m", "harness_retro", "watchdog", "tick"]


@dataclass(frozen=True)
class Timer:
    files: dict[Path, bytes]
    # Succeeds if the system can run such a timer.
    probe: list[str]
    # Succeeds while the timer is loaded, which includes the time that it takes to stop.
    is_loaded: list[str]
    # Each may fail, as when no timer is loaded yet.
    stop: list[list[str]]
    start: list[list[str]]
    after_removal: list[list[str]]
    # Shows the system's own reason for a start that failed.
    log: list[str]


def timer_for(places: Places) -> Timer:
    # The PATH that the system gives a timer would not find the client.
    path = os.pathsep.join(folder for folder in os.get_exec_path() if os.path.isabs(folder))
    variables = {"PATH": path, "HARNESS_RETRO_HOME": str(places.home)}
    for text in (*variables.values(), sys.executable):
        if "\n" in text or ACTIVE_CHARACTERS.search(text):
            raise BadInputError(f"a timer cannot hold the control character in {text!r}; rename that folder.")
    return (_launchd if sys.platform == "darwin" else _systemd)(places, variables)


def _systemd(places: Places, variables: dict[str, str]) -> Timer:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    service = f"""[Unit]
Description=One cycle of the harness-retro watchdog

[Service]
Type=oneshot
ExecStart={_quoted(":" + _TICK[0])} {" ".join(_TICK[1:])}
Environment={" ".join(_quoted(f"{name}={value}") for name, value in variables.items())}
EnvironmentFile=-{str(places.variables).replace("%", "%%")}
TimeoutStartSec={CYCLE_SECONDS - 10}
"""
    timer = f"""[Unit]
Description=Run the harness-retro watchdog every two minutes

[Timer]
OnActiveSec=10
OnUnitActiveSec={CYCLE_SECONDS}
AccuracySec=1

[Install]
WantedBy=timers.target
"""
    systemctl = ["systemctl", "--user"]
    return Timer(
        {folder / f"{NAME}.service": os.fsencode(service), folder / f"{NAME}.timer": timer.encode()},
        probe=[*systemctl, "show-environment"],
        is_loaded=[*systemctl, "is-active", f"{NAME}.timer"],
        # Not `disable --now`, which stops nothing if the unit's file is gone.
        stop=[[*systemctl, verb, f"{NAME}.timer"] for verb in ("stop", "disable")],
        start=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", f"{NAME}.timer"]],
        after_removal=[[*systemctl, "daemon-reload"]],
        log=["journalctl", "--user", "--unit", f"{NAME}.timer"],
    )


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _launchd(places: Places, variables: dict[str, str]) -> Timer:
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist", f"gui/{os.getuid()}"
    # launchd reads no file of variables, and the token must not stand in the job.
    with_variables = 'set -a; if [ -f "$0" ]; then . "$0"; fi; exec "$@"'
    job = {
        "Label": NAME,
        "ProgramArguments": ["/bin/sh", "-c", with_variables, str(places.variables), *_TICK],
        "EnvironmentVariables": variables,
        "StartInterval": CYCLE_SECONDS,
        "RunAtLoad": True,
        "AbandonProcessGroup": True,
        "StandardErrorPath": str(places.top / "launchd.log"),
    }
    return Timer(
        {path: plistlib.dumps(job)},
        probe=["launchctl", "print", domain],
        is_loaded=["launchctl", "print", f"{domain}/{NAME}"],
        stop=[["launchctl", "bootout", f"{domain}/{NAME}"]],
        # launchd remembers a `disable` or an `unload -w` even after the job's file is deleted.
        start=[["launchctl", "enable", f"{domain}/{NAME}"], ["launchctl", "bootstrap", domain, str(path)]],
        after_removal=[],
        # By its path, because zsh has a `log` of its own.
        log=["/usr/bin/log", "show", "--last", "10m", "--predicate", f'eventMessage contains "{NAME}"'],
    )
