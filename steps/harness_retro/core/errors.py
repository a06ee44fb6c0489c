"""The failures that we expect, each with its exit code."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from harness_retro.core import interrupts

CHECK_FAILED, BUG, INTERRUPTED = 1, 2, interrupts.INTERRUPTED


class RetroError(Exception):
    """A failure that the user can mend. The message names the place and the remedy."""

    exit_code = 1


class NoSessionsError(RetroError):
    exit_code = 1


class BadInputError(RetroError):
    exit_code = 3


class NewerFormatError(BadInputError):
    """A stored file that only a later release can read. It is never repaired or replaced."""


class DiskFullError(RetroError):
    """No `BadInputError`, which a replay would take for the fault of one case."""

    exit_code = 3

    def __init__(self, folder: object) -> None:
        super().__init__(f"{folder}: the disk is full; check the free space, and run again.")


class LabelsMissingError(RetroError):
    exit_code = 4


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Gives a failure of the system a path if it has none, as a failed write has not."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(place)
        raise


def explain(error: Exception) -> tuple[int, str]:
    """The exit code and the message: a sentence for an expected failure, a traceback for a bug."""
    if interrupts.was_interrupted():
        return INTERRUPTED, "Interrupted."
    if isinstance(error, RetroError):
        return error.exit_code, str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        remedy = "check the path, its permissions and the free space"
        return BadInputError.exit_code, f"{place}{error.strerror or error}; {remedy}."
    trace = "".join(traceback.format_exception(error))
    return BUG, f"{trace}This is a bug in harness-retro; please report it with the lines above."
