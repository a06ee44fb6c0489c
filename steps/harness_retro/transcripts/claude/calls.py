"""What is worth keeping of a tool call's input."""

import re

from harness_retro.core import paths
from harness_retro.transcripts.notes import Call, FullCall, PathOrigin, SkillUse
from harness_retro.transcripts.shell_calls import examine

# The first of these that a call has is its subject.
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "path", "url", "query", "skill", "description", "name")
_PROJECT_VARIABLE = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?")


def note_call(full: FullCall, session_folder: str, origins: list[PathOrigin]) -> Call:
    """If the call reads any paths, adds to `origins` what they were worked out from."""
    call, arguments = Call(full.id, full.at, full.tool), full.input
    if type(subject := arguments.get("command")) is str:
        line = subject
        if "CLAUDE_PROJECT_DIR" in line:
            line = _PROJECT_VARIABLE.sub(lambda _: session_folder.replace("\\", "/"), line)
        call.paths, call.codegraph = examine(line, full.cwd, session_folder)
    elif type(subject := arguments.get("file_path")) is str and subject:
        call.paths = (paths.join(full.cwd, subject),)
    if call.paths:
        origins.append((call, full.cwd, str(subject)))
    if "model" in arguments:
        call.model = _argument(full, "model")
    return call


def skill_use(call: FullCall, in_subagent: bool) -> SkillUse:
    name = _argument(call, "skill", "command").removeprefix("/")
    return SkillUse(call.id, call.at, in_subagent, name, _argument(call, "args"))


def subject_of(call: FullCall) -> str:
    return _argument(call, *_SUBJECTS)


def _argument(call: FullCall, *names: str) -> str:
    for name in names:
        if (value := call.input.get(name)) and isinstance(value, str):
            return value
    return ""
