"""A patch as a diff. The draft goes into git, so its diff must hold nothing of the files but the change."""

import json
import re
from collections.abc import Iterable

from msgspec.structs import replace

from harness_retro.core.text import inert
from harness_retro.patches.applying import FileChange
from harness_retro.redaction.redactor import Redactor

_CONTEXT = 3
_MORE_THAN_THE_CHANGE = re.compile(r'-.*(?:"env"|"[A-Z_]+"\s*:|"\s*:.*"\s*:)')


def diff_for_the_draft(changes: Iterable[FileChange], redact: Redactor) -> str:
    return _joined((line for it in changes for line in _with_a_line_for_each_value(it).diff(0)), redact)


def diff_for_the_terminal(changes: Iterable[FileChange], redact: Redactor) -> str:
    """The client's settings may have a secret of any shape in the next line."""
    shown = (
        _with_a_line_for_each_value(it).diff(0) if '"env"' in (it.before or "") else it.diff(_CONTEXT) for it in changes
    )
    return _joined((line for lines in shown for line in lines), redact)


def _with_a_line_for_each_value(change: FileChange) -> FileChange:
    """For JSON in which a changed line holds a variable, or other settings too. Both sides are laid out anew."""
    if not change.name.endswith(".json"):
        return change
    if not any(_MORE_THAN_THE_CHANGE.match(line) for line in change.diff(0)[2:]):
        return change
    # Without commas, no line beside the change differs.
    before, after = (
        json.dumps(json.loads(text or "{}"), ensure_ascii=False, indent=2, separators=("", ": ")) + "\n"
        for text in (change.before, change.after)
    )
    return replace(change, before=before, after=after)


def _joined(lines: Iterable[str], redact: Redactor) -> str:
    return redact(inert("\n".join(lines).encode(errors="replace").decode()))
