"""A child process that the system kills once it passes a cap on memory or on processor time."""

import resource
import sys

from tests.support.world import process

_MEMORY = 1 << 30


def capped(*arguments, seconds=20, **options):
    """Runs Python. The caps are many times the need, and far below what quadratic work or a bomb would take."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # macOS refuses this cap.
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))

    return process([sys.executable, *map(str, arguments)], preexec_fn=cap, **options)
