"""Spreads the reading of transcripts over the cores."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness_retro.core.errors import RetroError
from harness_retro.core.interrupts import uninterrupted
from harness_retro.transcripts.store.reading import Job, Recipe, read_jobs
from harness_retro.transcripts.store.rows import Packed, Row

Outcome = tuple[Job, tuple[Row, Packed] | OSError]

# Reading less than this takes no longer than starting a process for it.
_BYTES_A_WORKER = 8 << 20
_BATCH_BYTES = 8 << 20
_STDERR = 2


@contextmanager
def reading(jobs: Sequence[Job], recipe: Recipe, workers: int) -> Iterator[Iterator[Outcome]]:
    """Starts the jobs, and yields their outcomes as they come. With `workers` 0, the amount of work decides."""
    total = sum(job.size for job in jobs)
    count = min(workers or min(_cores(), total // _BYTES_A_WORKER), len(jobs))
    if count <= 1:
        yield ((job, read_jobs(recipe, [job])[0]) for job in jobs)
        return

    # Imported only now, because a rerun seldom needs them.
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # A forked worker starts at once, but only a process with no threads can fork safely.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    with uninterrupted():
        pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), initializer=_live_with_parent)
    try:
        pending = {}
        for batch in _batches(jobs, min(_BATCH_BYTES, total // count)):
            # This may start a worker. One that the pool had not yet noted would never be told to end.
            with uninterrupted(), _without_stderr():
                pending[pool.submit(read_jobs, recipe, batch)] = batch
        yield (pair for done in as_completed(pending) for pair in zip(pending.pop(done), done.result(), strict=True))
    except BrokenExecutor:
        raise RetroError(
            "a process that read transcripts was ended, perhaps for lack of memory; "
            "run again, or lower the setting store.workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """A worker that Ctrl-C strikes as it starts would print a traceback. Its real errors come back with its results."""
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(jobs: Sequence[Job], batch_bytes: int) -> list[list[Job]]:
    """The largest files go first, so that no worker is left alone with one at the end."""
    batches: list[list[Job]] = []
    room = 0
    for job in sorted(jobs, key=lambda job: -job.size):
        if room <= 0:
            batches.append([])
            room = batch_bytes
        batches[-1].append(job)
        room -= job.size
    return batches


def _live_with_parent() -> None:
    """Makes a worker end with its parent. One that outlived a killed run would go on holding its locks."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    # A garbage collection would touch, and so copy, every memory page shared with the parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
