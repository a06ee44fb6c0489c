"""Reads which jobs of a CI run failed from what `gh` printed."""

import re

_ASKS = re.compile(r"\bgh (?:pr checks|run (?:view|watch))\b")
# A row of `gh pr checks`, and the line of a job's log that ends a failed step.
_FAILED_ROW = re.compile(r"^([^\t\n]{1,80})\tfail\t", re.MULTILINE)
_FAILED_STEP = re.compile(r"^(?:\d+[:-])?([^\t\n]{1,80}\t[^\t\n]{1,80})\t[^\n]{0,40}?##\[error\]", re.MULTILINE)
_MOST = 10


def asks_about_ci(command: str) -> bool:
    return _ASKS.search(command) is not None


def red_checks_in(output: str) -> tuple[str, ...]:
    """Each is `job`, or `job<tab>step`."""
    names = [*_FAILED_ROW.findall(output), *_FAILED_STEP.findall(output)]
    return tuple(dict.fromkeys(name.removesuffix("\tUNKNOWN STEP") for name in names))[:_MOST]
