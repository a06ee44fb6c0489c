"""For the rules: the edits that several of them make. Each function gives none where the edit would not be safe."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from harness_retro.checks.counts import Written
from harness_retro.checks.registration import is_enforced
from harness_retro.findings.finding import Finding, Line
from harness_retro.findings.rule import Observed, rule_named
from harness_retro.harness.contents import Hook
from harness_retro.language.translation import Language
from harness_retro.patches.edits import (
    AddCheck,
    AddCommand,
    AddLine,
    AddPermission,
    Edit,
    KeepLine,
    RegisterGuard,
    ReplaceInLine,
    is_own_settings,
)
from harness_retro.redaction.mark import REDACTED

# The draft shows a patch whole.
_LONGEST_REQUEST, _LONGEST_VALUE = 4000, 300
# A code block, a shell's prompt, a stack trace, or a line of a log or of an error.
_PASTED_OUTPUT = re.compile(
    r"```|~~~|^\s*(?:\$ |Traceback|at \S+ \(|\[?\d{4}-\d\d-\d\d[T ]\d)|\b(?:ERROR|WARN|FAILED)\b|\w*[Ee]rror:",
    re.MULTILINE,
)
_PLAIN_COMMAND = re.compile(r"[\w.][\w .:/-]*")


def adding_a_line(observed: Observed, file: str, phrase: str, **values: str) -> list[Edit]:
    """`phrase` is one of the rule's. No value may come from a tool's output."""
    if not all(map(_is_whole, values.values())) or any(len(it) > _LONGEST_VALUE for it in values.values()):
        return []
    return [*resting_on_file(observed, file), AddLine(file=file, text=phrase, values=values)]


def resting_on_file(observed: Observed, file: str) -> list[Edit]:
    """Its last line tells that the working tree has the file that was read, and that its end is as it was."""
    lines = next((it.lines for it in observed.guidance.documents if it.place.file == file), [])
    last = next((text.strip() for text in reversed(lines) if text.strip() and REDACTED not in text), "")
    return [KeepLine(file=file, text=last)] if last else []


def replacing(line: Line, old: str, new: str) -> list[Edit]:
    edit = ReplaceInLine(file=line.place.file, line=line.place.line, text=line.text.strip(), old=old, new=new)
    return [edit] if _is_whole(line.text) and _is_whole(new) else []


def adding_a_command(file: str, request: str, is_for_the_owner_alone: bool, varying: str = "") -> list[Edit]:
    is_fit = _is_whole(request) and len(request) <= _LONGEST_REQUEST and re.fullmatch(r"[\w./-]+", file)
    edit = AddCommand(file=file, request=request, is_for_the_owner_alone=is_for_the_owner_alone, varying=varying)
    return [edit] if is_fit and not _PASTED_OUTPUT.search(request) else []


def adding_a_check(observed: Observed, name: str, written: Written, source: Line) -> list[Edit]:
    text = source.text.strip()
    premise = [KeepLine(file=source.place.file, text=text)] if _is_whole(text) else []
    return [*premise, AddCheck(name=name, written=written), *enforcing(observed, written)]


def enforcing(observed: Observed, written: Written) -> list[Edit]:
    return [] if is_enforced(written, observed.harness) else [RegisterGuard()]


def guarding_a_command(command: str, is_always_refused: bool) -> list[Edit]:
    edit = AddPermission(effect="deny" if is_always_refused else "ask", rule=f"Bash({command} *)")
    return [edit] if _PLAIN_COMMAND.fullmatch(command) else []


def editing_a_hook(hook: Hook | None, kind: Callable[..., Edit], **fields: str) -> list[Edit]:
    if hook is None or not is_own_settings(hook.place.file):
        return []
    return [kind(file=hook.place.file, event=hook.event, matcher=hook.matcher, command=hook.command, **fields)]


def worded_edits(finding: Finding, language: Language) -> list[Edit]:
    """With each added line in the draft's language."""

    def worded(edit: AddLine) -> AddLine:
        template = language.translated(f"rule-{finding.rule}.{edit.text}", rule_named(finding.rule).phrases[edit.text])
        text = language.fill(template, **edit.values)
        return replace(edit, text=text, values={}, heading=language.phrase("patch.heading"))

    return [worded(it) if isinstance(it, AddLine) else it for it in finding.edits]


def _is_whole(text: str) -> bool:
    return bool(text.strip()) and REDACTED not in text
