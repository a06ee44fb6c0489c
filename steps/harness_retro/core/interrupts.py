"""Makes Ctrl-C end the process with exit code 130 and no traceback, whatever it was doing."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

INTERRUPTED = 130
# For this long, Ctrl-C pressed again does not cut short the clearing up.
_SECONDS_TO_CLEAR_UP = 5


class Interrupted(SystemExit, KeyboardInterrupt):
    """Where nothing catches it, as between two of doit's tasks, it ends the process as an exit does."""


def _on_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Older Pythons take `Interrupted` for an exit. Newer ones would print a traceback and die of the signal."""
    if isinstance(error, Interrupted):
        raise SystemExit(INTERRUPTED)
    sys.__excepthook__(kind, error, traceback)


class _CtrlC:
    """The signal's handler."""

    def __init__(self) -> None:
        self.was_pressed = self.is_held_back = False
        self._ignored_until = 0.0

    def __call__(self, *_: object) -> None:
        self.was_pressed = True
        if not self.is_held_back and time.monotonic() >= self._ignored_until:
            self._ignored_until = time.monotonic() + _SECONDS_TO_CLEAR_UP
            raise Interrupted(INTERRUPTED)

    def on_unraisable(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python prints and drops what is raised in a finalizer. The run then stops before its next step."""
        if isinstance(lost.exc_value, Interrupted):
            self._ignored_until = 0.0
        else:
            sys.__unraisablehook__(lost)


_ctrl_c = _CtrlC()


@contextmanager
def ending_quietly() -> Iterator[None]:
    """For an entry point. Its handling of Ctrl-C stays for the rest of the process."""
    # A background job of a shell ignores the signal, and must go on doing so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        sys.unraisablehook, sys.excepthook = _ctrl_c.on_unraisable, _on_uncaught
        signal.signal(signal.SIGINT, _ctrl_c)
    try:
        yield
    except Exception:
        stop_if_interrupted()
        raise


def was_interrupted() -> bool:
    """An exception's type does not tell: one that strikes an import may come out as an ImportError or RuntimeError."""
    return _ctrl_c.was_pressed


def stop_if_interrupted() -> None:
    if _ctrl_c.was_pressed:
        raise Interrupted(INTERRUPTED)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a short piece of work that must not be left half done. Ctrl-C takes effect after it."""
    # Only the main thread is ever interrupted.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _ctrl_c.is_held_back = True
    try:
        yield
    finally:
        _ctrl_c.is_held_back = False
        if _ctrl_c.was_pressed:
            _ctrl_c()
