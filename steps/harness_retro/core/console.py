"""Messages and progress for the person at the terminal."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from harness_retro.core.text import inert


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


def emit(data: bytes) -> None:
    """Print a command's result, which is UTF-8 whatever the locale."""
    with _even_if_unread(sys.stdout):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


@contextmanager
def _even_if_unread(stream: TextIO) -> Iterator[None]:
    """A reader that has had enough, such as `head`, must not stop the run."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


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
