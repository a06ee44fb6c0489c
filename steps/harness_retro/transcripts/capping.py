"""Cuts the long parts of a call's input for the log, and marks where. The input must be redacted first."""

import re
from typing import Any

# Characters kept of a shell command and of any other text, and items kept of a list.
_LONGEST_COMMAND, _LONGEST_TEXT, _LONGEST_LIST = 10_000, 2_000, 100
# No tool's input is nested so deep.
_DEEPEST = 20
# Finds the marks that `capped` leaves.
CUT_MARK = re.compile(r"…\[[\d,]+ (?:characters|items) cut\]…")


def is_long(value: Any, depth: int = 0) -> bool:
    """A quick guess at whether `capped` would change a list or an object."""
    for item in value.values() if type(value) is dict else value:
        if len(item) > _LONGEST_TEXT if type(item) is str else type(item) in (dict, list) and _is_large(item, depth):
            return True
    return False


def _is_large(holder: Any, depth: int) -> bool:
    return depth > _DEEPEST or len(holder) > _LONGEST_LIST or is_long(holder, depth + 1)


def capped(value: Any, limit: int = _LONGEST_TEXT) -> Any:
    """Each mark fits into the limit, so that nothing is cut twice."""
    if type(value) is str and len(value) > limit:
        head, tail = limit * 3 // 4, limit // 5
        return f"{value[:head]}…[{len(value) - head - tail:,} characters cut]…{value[-tail:]}"
    if type(value) is dict:
        return {key: capped(item, _LONGEST_COMMAND if key == "command" else limit) for key, item in value.items()}
    if type(value) is list:
        mark = [f"…[{len(value) - _LONGEST_LIST + 1:,} items cut]…"] if len(value) > _LONGEST_LIST else []
        return [capped(item, limit) for item in value[: _LONGEST_LIST - len(mark)]] + mark
    return value
