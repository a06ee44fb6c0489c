"""What is worth keeping of a tool call's input, and of its result."""

import re
from datetime import datetime

from harness_retro.core import paths
from harness_retro.transcripts.ci_output import asks_about_ci, red_checks_in
from harness_retro.transcripts.claude.lines import output_text, part_of
from harness_retro.transcripts.claude.records import Block, Exchange, LaunchResult
from harness_retro.transcripts.claude.wording import argument
from harness_retro.transcripts.error_lines import hides_an_error
from harness_retro.transcripts.log import Ending, Launch, LoggedCall, PathOrigin
from harness_retro.transcripts.notes import Call, FullCall, Id, SkillUse
from harness_retro.transcripts.shell_calls import examine

_SHELL_TOOLS = ("Bash", "PowerShell")
# A skill may run in a subagent of its own.
_LAUNCHING_TOOLS = ("Agent", "Task", "Skill")
_EXIT_CODE = re.compile(r"Exit code (\d{1,9})(?:\n|$)")
_PROJECT_VARIABLE = re.compile(r"\$\{?CLAUDE_PROJECT_DIR\}?")


def note_call(full: FullCall, session_folder: str, origins: list[PathOrigin]) -> Call:
    """If the call reads any paths, adds to `origins` what they were worked out from."""
    call, arguments = Call(full.id, full.at, full.tool, (), "", (), full.record, full.request), full.input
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
        call.model = argument(full, "model")
    return call


def log_call(call: FullCall, result: Block, record: Exchange, at: datetime) -> LoggedCall:
    milliseconds = max(0, round((at - call.at).total_seconds() * 1000))
    logged, command = LoggedCall(call, Ending.SUCCESS, milliseconds, len(result.content)), call.input.get("command")
    if result.is_error:
        logged.ending, logged.error = Ending.ERROR, output_text(result.content)
        if not record.tool_denial_kind and type(command) is str and (ended := _EXIT_CODE.match(logged.error)):
            logged.exit_code, logged.error = int(ended[1]), logged.error[ended.end() :]
    elif call.tool in _SHELL_TOOLS and type(command) is str:
        if hides_an_error(command, output := output_text(result.content)):
            logged.ending, logged.error = Ending.HIDDEN_ERROR, output
    elif call.tool in _LAUNCHING_TOOLS:
        told = part_of(record.tool_use_result, LaunchResult) or LaunchResult()
        kind = told.agent_type or argument(call, "subagent_type")
        if told.agent_id or kind or told.resolved_model:
            logged.launch = Launch(Id(told.agent_id), kind, told.resolved_model)
    if type(command) is str and "gh " in command and asks_about_ci(command):
        logged.red_checks = red_checks_in(output_text(result.content))
    return logged


def skill_use(call: FullCall, in_subagent: bool) -> SkillUse:
    name = argument(call, "skill", "command").removeprefix("/")
    return SkillUse(call.id, call.at, in_subagent, name, argument(call, "args"), call.record, call.request)
