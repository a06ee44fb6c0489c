"""The way in for the `harness-retro` command."""

import gc
import os
import sys


def main() -> int:
    try:
        return _run()
    except KeyboardInterrupt:
        # It may strike before core/interrupts.py, which names this code, is loaded.
        return 130


def _run() -> int:
    # The guard runs before every tool call, and cannot wait for the rest of the product to load.
    if sys.argv[1:2] == ["guard"] and not {"-h", "--help"} & set(sys.argv):
        gc.disable()
        from harness_retro.checks.guard.hook import run_hook

        # It has flushed what it wrote, and Python's own clearing up would add a tenth to its time.
        os._exit(run_hook(sys.argv[2:]))

    from harness_retro.core.interrupts import ending_quietly

    with ending_quietly():
        from harness_retro.cli import main as command_line

        return command_line.main()


if __name__ == "__main__":
    sys.exit(main())
