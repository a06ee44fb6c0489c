"""What both entry points, dodo.py and the command, do before anything else."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

_IN_UTF8 = ["-X", "utf8"]


def prepare_process(start: Path | None = None) -> None:
    """`start` is the folder that the command was typed in, if the process has left it."""
    # The client spells paths in UTF-8 whatever the locale, and Python can be told to do so only as it starts.
    if sys.getfilesystemencoding() != "utf-8" and sys.orig_argv[1:3] != _IN_UTF8:
        os.chdir(start or os.curdir)
        os.execv(sys.executable, [sys.executable, *_IN_UTF8, *sys.orig_argv[1:]])
    # Windows gives a pipe its old code page, though Git Bash and the client read UTF-8.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    # Windows would otherwise start a `git.exe` that a cloned repository has brought.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    # A run makes millions of objects and hardly a cycle, so Python's search for cycles is mostly lost time.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)
