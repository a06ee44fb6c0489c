"""Messages and progress for the person at the terminal."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TextIO

from harness_retro.core.errors import naming
from harness_retro.core.text import inert

_SECONDS_BETWEEN_LINES = 5


def say(message: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    with _even_if_unread(stream):
        print(inert(message).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}", sys.stderr)


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Figures to the right, and the last column, a name, to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join([*map(str.rjust, figures, widths), name]) for *figures, name in rows)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with every column to the left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def emit(data: bytes) -> None:
    """Print a command's result, which is UTF-8 whatever the locale."""
    with _even_if_unread(sys.stdout):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


@contextmanager
def _even_if_unread(stream: TextIO) -> Iterator[None]:
    """A reader that has had enough, such as `head`, must not stop the run."""
    try:
        with naming("standard output" if stream is sys.stdout else "standard error"):
            yield
    except OSError as error:
        # Or Python would fail again as it ends, on what is left in the buffer.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # Windows says EINVAL of a closed pipe.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


@contextmanager
def byte_progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the bytes just done. Draws a bar on a terminal and nothing in a pipe."""
    with _bar(title, total, in_bytes=True) if sys.stderr.isatty() else nullcontext(lambda _done: None) as advance:
        yield advance


@contextmanager
def count_progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """For work that may take minutes. In a pipe, as under an agent, it prints a line every few seconds."""
    done, said_at = 0, time.monotonic()

    def print_a_line(count: int) -> None:
        nonlocal done, said_at
        done += count
        if time.monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            say(f"{title}: {done:,} of {total:,}", sys.stderr)

    with _bar(title, total, in_bytes=False) if sys.stderr.isatty() else nullcontext(print_a_line) as advance:
        yield advance


@contextmanager
def _bar(title: str, total: int, in_bytes: bool) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (
        f"   {title}",
        BarColumn(),
        DownloadColumn() if in_bytes else MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.advance(task, done)
