"""Says why a call failed, where the cause lies in the machine, the project or the command and will be met again.

A test that fails, a compiler's error and the client's own guards, such as "read the file first", have no such cause.
Causes are stored with the highlights, so a change here raises the version of the notes.
"""

import re
from collections.abc import Callable
from itertools import chain

from harness_retro.core import paths
from harness_retro.transcripts.highlights import Cause, Mishap

SHELLS = ("Bash", "PowerShell")
_SHELL_PREFIX = re.compile(r"^(?:\S*sh: (?:line )?\d+: |\(eval\):(?:\d+: )?|\S*sh:(?:\d+:)? )")
_TAGS = re.compile(r"</?tool_use_error>")
_REPLACED = re.compile(r"^([\w-]+): [\w/ -]{1,40}? blocked\. ")
_ZSH = re.compile(r"no matches found: |^=+\S* not found$")
_NO_PROGRAM = re.compile(
    r"command not found: (\S+)|(?<!\S)(\S+): (?:command )?not found$"
    r"|'([^']+)' is not recognized as|no such command: `(\S+)`"
)
_PYTHON_PROGRAM = re.compile(r"(?:python|pip)[\d.]*|pytest")
_NO_PYTHON = re.compile(r"No module named |bad interpreter|externally-managed-environment")
_ELSEWHERE = re.compile(r"venv/|\b(?:uv|poetry|conda) run |\b(?:ssh|docker|kubectl) ")
_BAD_OPTION = re.compile(
    r"(?:(?:unknown|illegal|invalid|unrecogni[sz]ed|unexpected|no such) (?:shorthand )?"
    r"(?:flags?|options?|arguments?|JSON field))\W+?(-{0,2}\w[\w-]*)",
    re.IGNORECASE,
)
_NO_TASK = re.compile(
    r"(?:Script not found|Missing script|No rule to make target|does not contain recipe|no task)\W+([\w:.-]*\w)", re.I
)
_NO_FOLDER = re.compile(r"cd:(?:\d+:)? (?:no such file or directory: (.+)|(.+): No such file or directory)")
_NO_MANIFEST = re.compile(
    r"does not contain main module|go\.mod file not found|cannot find main module|could not find `Cargo\.toml`"
    r"|ENOENT.*package\.json|NO_PKG_MANIFEST|no makefile found|No pyproject\.toml found|not a git repository"
)
_NO_FILE = re.compile(
    r"pathspec '([^']+)' did not match|ambiguous argument '([^']+)'|could not open directory '([^']+)'"
    r"|(?<![^\s':])([^\s':]++)'?: No such file or directory|ENOENT: no such file or directory, \w+ '([^']+)'"
)
_SIGNS_OF_NO_FILE = ("no such file", "pathspec", "ambiguous argument", "could not open")
_INLINE_SCRIPT = re.compile(r"\b(python|node|ruby|perl)[\d.]* (-[ce]) ")
_BAD_SYNTAX = re.compile(r"IndentationError|SyntaxError|goto :error")
_COMPLAINT = re.compile(
    r"^(?:error|fatal|GraphQL|gh|jq|[\w.]*(?:Error|Exception))\b|denied|not permitted|refused|already in use"
    r"|cannot find|could not find|not found|certificate|ignored by one of your|unable to"
    r"|failed to connect|not running|not set|is required|not logged in|unauthorized|not allowed|^usage: "
    r"|(?-i:\bE(?:ACCES|PERM|ADDRINUSE|CONN[A-Z]+)\b)",
    re.IGNORECASE,
)
# Checks that do their job, git's ordinary conflicts, outages, and lines that say only that something failed.
_NO_CAUSE = re.compile(
    r"FAIL|\d (?:failed|fail\b|passed|errors?\b)|\.(?:Passed|Failed|Skipped)$|Assertion|expect\("
    r"|error(?:\[| [A-Z]{2,3}\d)|could not compile|could not apply|CONFLICT|failed to push|would be overwritten"
    r"|:\d+:(?:\d+:)? |\t(?:pass|fail|pending|skipping)\t|exited with code|ELIFECYCLE|test failed"
    r"|temporarily unavailable|InputValidationError",
    re.MULTILINE,
)
# A test runner's summary. A file that is missing above it is missing for the code under test.
_TESTS_RAN = re.compile(r"^(?:FAILED|--- FAIL|FAIL)\b|\b[1-9]\d* (?:failed|failing)\b", re.MULTILINE)
# A command that checks the code, and the words in which any checker gives its verdict.
_CHECKS = re.compile(r"test|spec\b|lint|check|format|fmt|verify|\bdiff\b")
_VERDICT = re.compile(r"fail|issue|problem|error|warn|violat|offen[sc]e|format|diff|coverage|expect", re.IGNORECASE)
_VAGUE = re.compile(
    r"^(?:Traceback|Exit code|hint:|\W*(?i:error)(?: output)?\W*$|(?:Key|Type|Index|Value|Name)Error|Error executing)"
    r"|SyntaxError|object has no"
)
_ALL_IS_WELL = re.compile(r"nothing to commit|no checks|up.to.date|no changes|^(?:---|===|<|\d)|^Blocked: ", re.I)
_NO_COLUMN = re.compile(r"no such (?:column|table)|(?:column|relation) \S+ does not exist|Unknown column", re.I)
_A_SLIP = re.compile(r"String to replace|No task found|EISDIR|does not exist|regex parse|exceeds max|too large", re.I)
_UNKNOWN_NAME = re.compile(r"^(?:Unknown skill: (\S+)|Agent type '([^']+)' not found)")


def cause_of(mishap: Mishap) -> Cause | None:
    lines = _lines(mishap.error)
    if mishap.tool not in SHELLS:
        return _of_another_tool(mishap, lines[0])
    lowered = mishap.error.lower()
    for recognise, signs in _RECOGNISERS.items():
        for line in lines if any(map(lowered.__contains__, signs)) else ():
            if cause := recognise(line, mishap):
                return cause
    if _NO_CAUSE.search(mishap.error):
        return None
    complaints = (line for line in lines if _COMPLAINT.search(line) and not _VAGUE.search(line))
    # A script of the project's own refuses in its own words, mostly in few lines.
    is_a_verdict = _VERDICT.search(lines[-1]) and _CHECKS.search(mishap.subject)
    is_a_refusal = mishap.fate == "failed" and len(lines) <= 2 and _is_a_sentence(lines[-1]) and not is_a_verdict
    own = [lines[-1]] if is_a_refusal else []
    return next((Cause("complaint", line, line) for line in chain(complaints, own)), None)


def missing_name(cause: Cause) -> str:
    """The file, task, skill or agent that was not there. Empty for any other cause."""
    if cause.kind in ("missing-file", "missing-task"):
        return cause.name
    return _first_group(found) if (found := _UNKNOWN_NAME.match(cause.line)) else ""


def _is_a_sentence(line: str) -> bool:
    return line.count(" ") >= 3 and not (_VAGUE.search(line) or _ALL_IS_WELL.search(line))


def _lines(error: str) -> list[str]:
    return [_SHELL_PREFIX.sub("", line.strip()) for line in _TAGS.sub("", error).strip().split("\n")]


def _of_another_tool(mishap: Mishap, line: str) -> Cause | None:
    """The client's own tools fail mostly over slips that the next call mends."""
    if line.startswith(("File does not exist", "Path does not exist")) and mishap.tool == "Read":
        return Cause("missing-file", paths.relative(mishap.subject, mishap.cwd) or mishap.subject, line)
    if found := _UNKNOWN_NAME.match(line):
        return Cause("complaint", found[0], line)
    is_foreign = mishap.tool.startswith(("mcp__", "WebFetch"))
    if (is_foreign or (_COMPLAINT.search(line) and not _A_SLIP.search(line))) and not (
        _NO_CAUSE.search(line) or _VAGUE.search(line)
    ):
        return Cause("tool", f"{mishap.tool.rpartition('__')[0] or mishap.tool}: {line}", line)
    return None


def _first_group(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()))


def _replaced(line: str, _: Mishap) -> Cause | None:
    return Cause("replaced", found[1], line) if (found := _REPLACED.match(line)) else None


def _zsh(line: str, _: Mishap) -> Cause | None:
    return Cause("zsh", "", line, line.rpartition("found: ")[2].partition(" ")[0]) if _ZSH.search(line) else None


def _missing_program(line: str, mishap: Mishap) -> Cause | None:
    """A name that the command does not have comes from a script or from the shell's start-up files."""
    program = _first_group(found) if (found := _NO_PROGRAM.search(line)) else ""
    if _PYTHON_PROGRAM.fullmatch(program) or (_NO_PYTHON.search(line) and not _NO_CAUSE.search(mishap.error)):
        return None if _ELSEWHERE.search(mishap.subject) else Cause("python", "", line, program or "python")
    return (
        Cause("missing-program", program, line, program) if program.strip("-") and program in mishap.subject else None
    )


def _bad_option(line: str, _: Mishap) -> Cause | None:
    return Cause("bad-option", found[1], line, found[1]) if (found := _BAD_OPTION.search(line)) else None


def _missing_task(line: str, _: Mishap) -> Cause | None:
    return Cause("missing-task", found[1], line, found[1]) if (found := _NO_TASK.search(line)) else None


def _inline_script(line: str, mishap: Mishap) -> Cause | None:
    found = _BAD_SYNTAX.search(line) and _INLINE_SCRIPT.search(mishap.subject)
    return Cause("inline-script", f"{found[1]} {found[2]}", line, found[0].strip()) if found else None


def _wrong_folder(line: str, mishap: Mishap) -> Cause | None:
    """A path that begins with the folder that the shell is in, or has a folder twice, was meant from further up."""
    if found := _NO_FOLDER.search(line):
        is_wrong = not re.match(r"[/~$]|\w:", _first_group(found))
    elif found := _NO_FILE.search(line):
        first, *rest = _first_group(found).split("/")
        here = {paths.file_name(mishap.cwd), *rest[:1]}
        is_wrong = bool(first and rest) and (first in here or f"cd {first} " in mishap.subject)
    else:
        is_wrong = bool(_NO_MANIFEST.search(line))
    culprit = ("cd " if found.re is _NO_FOLDER else "") + _first_group(found) if found else ""
    return Cause("wrong-folder", "", line, culprit) if is_wrong else None


def _missing_file(line: str, mishap: Mishap) -> Cause | None:
    if not (found := _NO_FILE.search(line)):
        return None
    name = _first_group(found)
    return (
        Cause("missing-file", name, line, name)
        if name in mishap.subject or not _TESTS_RAN.search(mishap.error)
        else None
    )


def _schema(line: str, mishap: Mishap) -> Cause | None:
    """In a test's output such an error is the code's fault."""
    return Cause("schema", "", line) if _NO_COLUMN.search(line) and not _NO_CAUSE.search(mishap.error) else None


def _timeout(line: str, _: Mishap) -> Cause | None:
    return Cause("timeout", "", line) if line.startswith("Command timed out") else None


# The surer ones first. Each is tried only if the output has one of its signs, since most failures are a test's.
_RECOGNISERS: dict[Callable[[str, Mishap], Cause | None], tuple[str, ...]] = {
    _replaced: (" blocked. ",),
    _zsh: ("no matches found", "= not found", ": =", "\n="),
    _missing_program: ("not found", "not recognized", "no such command", "no module", "interpreter", "externally"),
    _bad_option: ("flag", "option", "argument", "json field"),
    _missing_task: ("script", "no rule", "recipe", "no task"),
    _inline_script: ("indentationerror", "syntaxerror", "goto :error"),
    _wrong_folder: (*_SIGNS_OF_NO_FILE, "module", "go.mod", "cargo.toml", "manifest", "found", "not a git", "enoent"),
    _missing_file: _SIGNS_OF_NO_FILE,
    _schema: ("column", "no such table", "relation"),
    _timeout: ("timed out",),
}
