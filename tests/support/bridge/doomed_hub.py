"""`harness-retro serve`, killed at the nth boundary: just before a commit, or between it and the reply.

Each line of input is an n, and starts a fork. The output has its address, and then its exit code.
"""

import itertools
import os
import signal
import sys
from contextlib import contextmanager
from functools import partial

from harness_retro.bridge.database import transaction
from harness_retro.cli.main import main
from harness_retro.web import bridge

BOUNDARIES = itertools.count()


def boundary(fatal):
    if next(BOUNDARIES) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


@contextmanager
def deadly_transaction(fatal, home):
    with transaction(home) as sql:
        yield sql
        boundary(fatal)
    boundary(fatal)


if __name__ == "__main__":
    for line in sys.stdin:
        bridge.transaction = partial(deadly_transaction, int(line))
        child = os.fork() or os._exit(main(["serve", "--port", "0"]))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
