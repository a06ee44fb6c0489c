"""The records that tell what the harness did: which hooks ran, and what was loaded into the context."""

import re
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.transcripts.claude.lines import part_of
from harness_retro.transcripts.claude.records import Attachment, BlockingError, Progress, Record
from harness_retro.transcripts.claude.wording import CRASHED_HOOK, split_hook_command
from harness_retro.transcripts.log import HookEnding, HookRun, HookSource, Load
from harness_retro.transcripts.notes import Id

# By an attachment's type.
HOOK_ENDINGS = {
    "hook_success": HookEnding.SUCCESS,
    "hook_non_blocking_error": HookEnding.FAILED,
    "hook_error_during_execution": HookEnding.FAILED,
    "hook_blocking_error": HookEnding.BLOCKED,
    "hook_cancelled": HookEnding.CANCELLED,
}
LOADS = {
    "skill_listing": "skills",
    "nested_memory": "instructions",
    "agent_listing_delta": "agents",
    "mcp_instructions_delta": "mcp-instructions",
    "hook_additional_context": "hook-context",
}
# Stands for a function of the client itself, or of a program that embeds it. That is no part of the harness.
_CALLBACK = "callback"
_LISTED_SKILL = re.compile(r"^- (\S+?):?(?: |$)", re.MULTILINE)
_TOO_LARGE = re.compile(r"<persisted-output>\s*Output too large \((\d{1,6}(?:\.\d{1,3})?)([KM])B\)")
_UNITS = {"K": 1 << 10, "M": 1 << 20}


class _File(Struct):
    content: str = ""


def hook_start(identity: Id, at: datetime, place: int, trigger: Id, data: Progress) -> Iterator[HookRun]:
    if data.command != _CALLBACK:
        yield HookRun(identity, at, place, HookSource.START, trigger, data.hook_event, data.command)


def hook_result(identity: Id, at: datetime, place: int, it: Attachment) -> Iterator[HookRun]:
    ending, command, error = HookEnding.TIMED_OUT if it.timed_out else HOOK_ENDINGS[it.type], it.command, ""
    if isinstance(it.blocking_error, BlockingError):
        command, error = command or it.blocking_error.command, it.blocking_error.blocking_error
    elif ending != HookEnding.SUCCESS:
        error = it.blocking_error or it.stderr or part_of(it.content, str) or ""
    if command != _CALLBACK:
        event, took = it.hook_event or it.hook_name.partition(":")[0], _whole(it.duration_ms)
        yield HookRun(identity, at, place, HookSource.RESULT, it.tool_use_id, event, command, ending, took, error)


def stop_hooks(identity: Id, at: datetime, place: int, summary: Record) -> Iterator[HookRun]:
    """A summary lists its hooks and their errors apart, and an error does not always say whose it is."""
    hooks = [it for it in summary.hook_infos or () if it.command != _CALLBACK]
    errors = [split_hook_command(error) for error in summary.hook_errors or ()]
    stray = [] if len(hooks) == 1 else [error for command, error in errors if not command]
    run = HookRun(identity, at, place, HookSource.SUMMARY, summary.tool_use_id, summary.hook_label or "Stop", "")
    runs = [replace(run, command=it.command, milliseconds=_whole(it.duration_ms)) for it in hooks]
    for it in runs:
        it.error = next((error for command, error in errors if command == it.command or len(hooks) == 1), "")
    runs += [replace(run, source=HookSource.STRAY_ERROR, error=error) for error in stray]
    for number, it in enumerate(runs, start=1):
        it.id = Id(f"{identity}/{number}")
        if it.error:
            it.ending = (
                HookEnding.FAILED if it.error.startswith((CRASHED_HOOK, "Failed to run")) else HookEnding.BLOCKED
            )
        elif not stray:
            it.ending = HookEnding.SUCCESS
    return iter(runs)


def load(identity: Id, at: datetime, place: int, it: Attachment, agent: str) -> Load:
    names, texts = it.names or it.added_types or it.added_names or [], it.added_lines or it.added_blocks or []
    if it.type == "skill_listing":
        texts = [part_of(it.content, str) or ""]
        names = names or _LISTED_SKILL.findall(texts[0])
    elif it.type == "nested_memory":
        names, texts = [it.path], [(part_of(it.content, _File) or _File()).content]
    elif it.type == "hook_additional_context":
        names, texts = [it.hook_name], part_of(it.content, list[str]) or []
    return Load(identity, at, place, LOADS[it.type], names, sum(map(len, texts)), agent, it.tool_use_id)


def left_out(identity: Id, at: datetime, place: int, text: str) -> Iterator[Load]:
    """`text` is what a command or a skill expanded to."""
    for size, unit in _TOO_LARGE.findall(text):
        yield Load(identity, at, place, "left-out", [], round(float(size) * _UNITS[unit]))


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else round(milliseconds)
