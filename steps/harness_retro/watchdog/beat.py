"""The hook: `python -I -S beat.py FOLDER`. It prints nothing, always exits 0 and stores no text of the conversation.

It runs on every tool call, so it imports little, and stays short: Python compiles a script anew each time. Installed
hooks name this file, so it must not move.
"""

import os
import sys


def hook(folder: str) -> None:
    mask = os.umask(0o077)
    try:
        from harness_retro.watchdog.heartbeat import record

        record(folder, sys.stdin.buffer.read())
    except Exception as error:
        # Whatever it printed could enter the model's context, and an exit code could block the call.
        _note_fault(folder, error)
    finally:
        os.umask(mask)


def fault_file(folder: str) -> str:
    """It holds the cause of the hook's last failure."""
    return os.path.join(folder, ".fault")


def _note_fault(folder: str, error: Exception) -> None:
    # Not the error's message, which could quote the conversation.
    cause = getattr(error, "strerror", None) or type(error).__name__
    try:
        os.makedirs(folder, exist_ok=True)
        with open(fault_file(folder), "w", encoding="utf-8") as note:
            note.write(cause)
    except OSError:
        # A full disk takes no note either. `watchdog status` finds that out by trying the hook.
        return


if __name__ == "__main__":
    # `-S` leaves out the folder that this package is in.
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    hook(sys.argv[1])
    # Every file is closed, and an orderly exit would add a tenth to the hook's time.
    os._exit(0)
