"""What both entry points, dodo.py and the command, do before anything else."""

import atexit
import gc
import os
import sys
from pathlib import Path


def prepare_process(start: Path | None = None) -> None:
    """`start` is the folder that the command was typed in, if the process has left it."""
    # The client spells paths in UTF-8 whatever the locale, and Python can be told to do so only as it starts.
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        os.chdir(start or os.curdir)
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A run makes millions of objects and hardly a cycle, so Python's search for cycles is mostly lost time.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)
