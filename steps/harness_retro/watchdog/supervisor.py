"""Stays with a redelegated run to record when and how it ended. Its stdin is the session's lock; see dispatch.py."""

import fcntl
import os
import subprocess
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness_retro.core.limits import MEGABYTE
from harness_retro.core.text import local_time
from harness_retro.redaction.redactor import Redactor
from harness_retro.watchdog.places import Places
from harness_retro.watchdog.records import Run
from harness_retro.watchdog.session_files import write_run

JOB_VARIABLE = "HARNESS_RETRO_JOB"


class Job(msgspec.Struct, frozen=True):
    home: str
    session: str
    folder: str
    command: list[str]
    secret_patterns: tuple[str, ...]
    run: Run


def supervise(job: Job) -> None:
    places, lock = Places(Path(job.home)), os.dup(0)
    path, log = places.of(job.session, "run"), places.of(job.session, "log")
    write_run(path, job.run)
    try:
        log.touch(0o600)
        with log.open("ab") as output:
            output.write(f"--- {local_time(job.run.started_at)}: {job.run.why}; attempt {job.run.attempt}\n".encode())
            output.flush()
            # The run holds the lock too, in case we are killed.
            process = subprocess.Popen(
                job.command, cwd=job.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, pass_fds=[lock]
            )
    except OSError as error:
        fault = Redactor(job.secret_patterns)(f"the dispatch command could not be started: {error}")
        write_run(path, replace(job.run, ended_at=time.time(), fault=fault))
        return
    _let_the_cycle_go_on()
    exit_code = process.wait()
    try:
        write_run(path, replace(job.run, ended_at=time.time(), exit_code=exit_code))
        _redact(log, Redactor(job.secret_patterns))
    finally:
        # Unlocked outright, or a server that the run has left behind would go on holding the session.
        fcntl.flock(lock, fcntl.LOCK_UN)


def _let_the_cycle_go_on() -> None:
    """The cycle waits until our stdout and stderr are closed."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def _redact(log: Path, redact: Redactor) -> None:
    """Keeps the last megabyte. Twice that is redacted first, so that no secret is cut in two."""
    with log.open("r+b") as stream:
        stream.seek(max(log.stat().st_size - 2 * MEGABYTE, 0))
        clean = redact(stream.read().decode(errors="replace")).encode()[-MEGABYTE:]
        stream.seek(0)
        stream.write(clean)
        stream.truncate()


if __name__ == "__main__":
    given = msgspec.json.decode(os.environ.pop(JOB_VARIABLE), type=Job)
    # The cycle reaps the parent, which ends at once, so a long `watchdog run` gathers no zombies.
    if os.fork() == 0:
        supervise(given)
