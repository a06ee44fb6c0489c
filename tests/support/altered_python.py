"""Changes every Python that a test starts, workers included, through a `sitecustomize` module."""

import os
import tempfile
from pathlib import Path

from tests.support.world import write

# The product forks its workers only where it has no thread.
SPAWNING = """
import threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
"""
IN_A_SPAWNED_WORKER = "'--multiprocessing-fork' in sys.orig_argv"


def altered(*codes):
    """The environment in which each piece of code runs first."""
    module = Path(tempfile.mkdtemp(dir=Path.home()), "sitecustomize.py")
    write(module, "\n".join(["import os, signal, sys", *codes]))
    return os.environ | {"PYTHONPATH": str(module.parent)}
