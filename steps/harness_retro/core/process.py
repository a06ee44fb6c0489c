"""Runs a program that we do not trust to end, or to stop printing."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from msgspec import Struct

from harness_retro.core.errors import naming
from harness_retro.core.interrupts import stop_if_interrupted

OUTPUT_LIMIT = 1 << 20
_POLL_SECONDS = 0.05
# A child that got away may hold a pipe for ever, so its end is awaited only this long after the program's.
_LAST_OUTPUT_SECONDS = 2


class Ended(Struct, frozen=True):
    # None if it was ended by us. Negative for a signal.
    exit_code: int | None
    stdout: str
    stderr: str
    stdout_is_cut: bool


def run_limited(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    stdin: bytes = b"",
    stop: threading.Event | None = None,
    limit: int = OUTPUT_LIMIT,
) -> Ended:
    """On Unix the program has no terminal to ask anything on, and its process group does not outlive it."""
    # A file, because a program that never reads a pipe would block the writer.
    with naming(tempfile.gettempdir()), tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, 0, cwd=folder, env=environment, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
        )
        try:
            assert process.stdout
            assert process.stderr
            stdout, stderr = outputs = _Output(process.stdout, limit), _Output(process.stderr, limit)
            exit_code = _wait(process, outputs, time.monotonic() + seconds, stop or threading.Event())
        finally:
            _end_with_children(process)
    deadline = time.monotonic() + _LAST_OUTPUT_SECONDS
    return Ended(exit_code, stdout.text_by(deadline), stderr.text_by(deadline), len(stdout.data) > limit)


class _Output(threading.Thread):
    """Reads one pipe, and keeps little more than the limit. A thread, because Windows cannot select on pipes."""

    def __init__(self, pipe: IO[bytes], limit: int) -> None:
        super().__init__(daemon=True)
        self.data, self._pipe, self._limit, self._is_wanted = bytearray(), pipe, limit, True
        self.start()

    def run(self) -> None:
        with self._pipe:
            while self._is_wanted and (chunk := self._pipe.read(1 << 16)):
                if len(self.data) <= self._limit:
                    self.data += chunk

    def text_by(self, deadline: float) -> str:
        self.join(deadline - time.monotonic())
        self._is_wanted = False
        return self.data[: self._limit].decode(errors="replace")


def _wait(
    process: subprocess.Popen[bytes], outputs: Sequence[_Output], deadline: float, stop: threading.Event
) -> int | None:
    while process.poll() is None and time.monotonic() < deadline and not stop.is_set():
        # Ctrl-C itself stops only the main thread, and under `doit -n` a step runs in another.
        stop_if_interrupted()
        # A pipe mostly closes as the program ends, which shows that sooner than polling does.
        if still_open := [output for output in outputs if output.is_alive()]:
            still_open[0].join(_POLL_SECONDS)
        else:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
    return process.poll()


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        import psutil

        # Children that started a process group of their own can be found only while their parent lives.
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.kill()
        process.kill()
    if hasattr(os, "killpg") and hasattr(signal, "SIGKILL"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
