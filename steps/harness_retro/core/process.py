"""Runs a program that we do not trust to end, or to stop printing."""

import contextlib
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

OUTPUT_LIMIT = 1 << 20
_POLL_SECONDS = 0.05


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
    """The program has no terminal to ask anything on, and its process group does not outlive it."""
    # A file, because a program that never reads a pipe would block the writer.
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process:
            try:
                stdout, stderr = _collect(process, time.monotonic() + seconds, stop or threading.Event(), limit)
                exit_code = process.poll()
            finally:
                _end_with_children(process)
    texts = (output[:limit].decode(errors="replace") for output in (stdout, stderr))
    return Ended(exit_code, next(texts), next(texts), len(stdout) > limit)


def _collect(process: subprocess.Popen[bytes], deadline: float, stop: threading.Event, limit: int) -> list[bytearray]:
    outputs = [bytearray(), bytearray()]
    with selectors.DefaultSelector() as selector:
        for stream, output in zip((process.stdout, process.stderr), outputs, strict=True):
            assert stream
            selector.register(stream, selectors.EVENT_READ, output)
        while time.monotonic() < deadline and not stop.is_set():
            has_ended = process.poll() is not None
            if not selector.get_map() and not has_ended:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                continue
            ready = selector.select(0 if has_ended else _POLL_SECONDS)
            for key, _ in ready:
                if not (chunk := os.read(key.fd, OUTPUT_LIMIT)):
                    selector.unregister(key.fileobj)
                elif len(key.data) <= limit:
                    key.data.extend(chunk)
            # The program has ended and its output is read. A child of it may still hold the pipes; let it.
            if has_ended:
                break
    return outputs


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        import psutil

        # Children that started a process group of their own can be found only while their parent lives.
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    child.kill()
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
