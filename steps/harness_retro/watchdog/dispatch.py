"""Starts a redelegated run under a supervisor that outlives the cycle.

The session's lock is taken here and handed down as the supervisor's stdin. So from before the run exists until it has
ended there is no instant at which a cycle, killed or not, leaves the session looking free.
"""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from harness_retro.core.errors import BadInputError
from harness_retro.core.text import one_line, shorten
from harness_retro.redaction.redactor import Redactor
from harness_retro.watchdog import supervisor
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.processes import is_locked
from harness_retro.watchdog.records import Beat, Run
from harness_retro.watchdog.session_files import read_record, write_run
from harness_retro.watchdog.telegram import TOKEN_VARIABLE

_SECONDS = 25
# Variables that a run must not inherit: our own tokens, and those that describe the cycle's process.
_NOT_HANDED_ON = re.compile(
    rf"{TOKEN_VARIABLE}|HARNESS_RETRO_\w*TOKEN|CLAUDE_PID|CLAUDECODE|CLAUDE_(?:CONFIG|JOB)_DIR|INVOCATION_ID"
)


def start(session: str, beat: Beat, run: Run, places: Places, policy: Policy) -> Run | None:
    """The run as it was recorded. None if it is not known yet how the start went; the next cycle finds out."""
    values = {"session": session, "folder": beat.folder}
    arguments = [re.sub(r"\{(session|folder)\}", lambda found: values[found[1]], it) for it in policy.dispatch[1:]]
    path, lock = places.of(session, "run"), places.of(session, "lock")
    if program := shutil.which(policy.dispatch[0]):
        command = [os.path.abspath(program), *arguments]
        job = supervisor.Job(str(places.home), session, beat.folder, command, policy.secret_patterns, run)
        fault = _launch(job, beat, places)
    else:
        fault = f"the dispatch command {policy.dispatch[0]} is missing or not executable; see watchdog.dispatch"
    is_running = is_locked(lock)
    with suppress(BadInputError):
        if (written := read_record(path, Run)) and written.started_at == run.started_at:
            return written
    if is_running:
        return None
    fault = shorten(one_line(Redactor(policy.secret_patterns)(fault)), 300)
    write_run(path, failed := replace(run, ended_at=max(time.time(), run.started_at), fault=fault))
    return failed


def _launch(job: supervisor.Job, beat: Beat, places: Places) -> str:
    """Returns once the supervisor has started the command, with the fault to report in case it has not."""
    environment = {name: value for name, value in os.environ.items() if not _NOT_HANDED_ON.fullmatch(name)}
    environment[supervisor.JOB_VARIABLE] = msgspec.json.encode(job).decode()
    if beat.claude_dir:
        environment["CLAUDE_CONFIG_DIR"] = beat.claude_dir
    command = [*_own_unit(job.session), sys.executable, "-P", "-m", supervisor.__name__]
    (path := places.of(job.session, "lock")).touch(0o600)
    with path.open("r+b") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            said = subprocess.run(
                command,
                stdin=lock,
                capture_output=True,
                cwd=places.top,
                env=environment,
                start_new_session=True,
                timeout=_SECONDS,
                check=False,
            ).stderr.decode(errors="replace")
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            said = str(error)
    last_line = said.strip().rpartition("\n")[2]
    return f"{os.path.basename(command[0])} could not start the run: {last_line}"


def _own_unit(session: str) -> list[str]:
    """A prefix that moves the run out of the timer's systemd unit, whose processes are killed when the cycle ends.

    It is a scope, because a service would get neither our environment nor our stdin.
    """
    if "INVOCATION_ID" not in os.environ or not shutil.which("systemd-run"):
        return []
    return ["systemd-run", "--user", "--scope", "--quiet", "--collect", f"--description=harness-retro {session}", "--"]
