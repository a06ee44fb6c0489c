"""Whether a session still has a process."""

import fcntl
import os
from pathlib import Path

import psutil

from harness_retro.watchdog.heartbeat import start_mark
from harness_retro.watchdog.records import Beat, Life, Process, Run
from harness_retro.watchdog.situation import is_latest


def is_locked(path: Path) -> bool:
    """Whether a redelegated run has the session. It holds the lock from before it starts, so before any beat."""
    try:
        with path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def life_of(beat: Beat, run: Run | None) -> Life:
    """Goes by the processes in the heartbeat. Only for a session that no redelegated run has locked."""
    if not beat.processes:
        has_ended = beat.ended_at or (run and (run.beat_at == beat.at or (run.ended_at and is_latest(run, beat))))
        return Life.GONE if has_ended else Life.UNKNOWN
    lives = {_life_of(process) for process in beat.processes}
    return next(life for life in (Life.ALIVE, Life.UNKNOWN, Life.GONE) if life in lives)


def _life_of(process: Process) -> Life:
    boot, namespace, ticks = [*process.mark.split(), "", "", ""][:3]
    if ticks:
        ours = start_mark(os.getpid()).split()
        if not ours or (boot == ours[0] and namespace != ours[1]):
            # The beat came from a container, whose pid means nothing here. On a Mac, only a container writes marks.
            return Life.UNKNOWN
        return Life.ALIVE if ticks != "exited" and start_mark(process.pid) == process.mark else Life.GONE
    try:
        found = psutil.Process(process.pid)
        # A process that began after the beat has only inherited the pid.
        is_same = found.create_time() <= process.seen_at + 2 and found.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return Life.GONE
    except psutil.Error:
        return Life.UNKNOWN
    return Life.ALIVE if is_same else Life.GONE
