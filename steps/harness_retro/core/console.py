"""Messages and progress for the person at the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from harness_retro.core.text import inert


def say(message: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(inert(message).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}", sys.stderr)


def emit(data: bytes) -> None:
    """Print a command's result, which is UTF-8 whatever the locale."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


@contextmanager
def byte_progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the bytes just done. Draws a bar on a terminal and nothing in a pipe."""
    if not sys.stderr.isatty():
        yield lambda _done: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (f"   {title}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.advance(task, done)
