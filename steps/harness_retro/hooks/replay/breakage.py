"""Tells from a hook's stderr that some of its code did not run. Its exit code does not: a shell may go on as if all
were well, and both shells and Python exit with 2, which is also a block."""

import re
from pathlib import Path

from harness_retro.hooks.replay.mentions import SOURCED
from harness_retro.hooks.replay.scripts import SCRIPT_SUFFIXES

_SHELL = r"(?P<script>[./][^:\n]{1,500}|[^\s:]{0,500}(?:sh|/[^\s:]{1,100})): (?:line )?(?P<line>\d{1,7}): "
_PYTHON = r"[^\s:]{0,500}[Pp]ython[\d.]*: "
_BROKEN = re.compile(
    rf"^(?:{_SHELL}(?:(?:\S+: )?[Ss]yntax error|unexpected EOF|(?:\.|source|set): |.{{1,500}}: (?:command )?not found$)"
    r"|\w*sh: 0: (?:cannot|Can't) open |(?:ba)?sh: [^:\n]+: No such file"
    rf"|{_PYTHON}(?:can't open file|No module named|Error while finding module)|ModuleNotFoundError: "
    r"|Error(?: \[\w+\])?: Cannot find (?:module|package) |Can't open perl script |error: Failed to spawn"
    r"|Could not open input file: |.{1,500} \(LoadError\)$).*",
    re.MULTILINE,
)
_NOT_OPENED = re.compile(rf"^{_SHELL}(?P<file>[^:\n]+): (?:No such file or directory|Permission denied)$", re.MULTILINE)
_ABSENT = re.compile(r"No such file|No module named|Cannot find (?:module|package)|ENOENT|/.*: not found|Can't open")


def breakage(stderr: str, folder: Path) -> str | None:
    """The line of stderr that shows it, if any. `folder` is where the hook was started."""
    if found := _BROKEN.search(stderr):
        return found[0]
    return next((found[0] for found in _NOT_OPENED.finditer(stderr) if _is_code(found, folder)), None)


def mentions_an_absent_file(stderr: str) -> bool:
    return _ABSENT.search(stderr) is not None


def _is_code(complaint: re.Match[str], folder: Path) -> bool:
    """Whether the file that bash could not open is code. It has the same message for a redirection, as to a log."""
    try:
        lines = (folder / complaint["script"]).read_text(encoding="utf-8", errors="replace").split("\n")
        line = lines[int(complaint["line"]) - 1]
    except (OSError, ValueError, IndexError):
        return complaint["file"].endswith(SCRIPT_SUFFIXES)
    name = re.escape(Path(complaint["file"]).name)
    is_run = re.search(rf"""(?:^|[;&|!]|(?<!\$)[({{]|\b(?:if|then|do|else|exec)\b)\s*[^\s<>]*{name}\b""", line)
    is_a_script = complaint["file"].endswith(SCRIPT_SUFFIXES) and not re.search("[<>]", line)
    return bool(is_run or is_a_script or SOURCED.search(line))
