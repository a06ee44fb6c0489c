"""A complaint is the line of a failed command's output that shows it could not even run: `pytest: not found`.

A test that merely fails has none.
"""

from harness_retro.core.text import lowered_in_place

_PHRASES = (
    *("not found", "no such file", "permission denied", "fatal:", "timed out", "not recognized", "not permitted"),
    *("cannot find", "could not find", "does not contain", "no module named", "unknown command", "unknown option"),
    *("unknown flag", "invalid option", "illegal option", "missing script", "connection refused", "already in use"),
)
_LONGEST = 200


def has_complaint(output: str) -> bool:
    return any(map(output.lower().__contains__, _PHRASES))


def complaint_in(output: str) -> str:
    """The first one, or empty."""
    lowered = lowered_in_place(output)
    if not (places := [place for place in map(lowered.find, _PHRASES) if place >= 0]):
        return ""
    start = output.rfind("\n", 0, min(places)) + 1
    return output[start : start + _LONGEST].partition("\n")[0].strip()
