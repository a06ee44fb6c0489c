"""The period's recorded calls, each with what a hook is told of it and how it ended at the time."""

from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from harness_retro.core.period import moment_of
from harness_retro.hooks.export import Block, folders_of
from harness_retro.redaction.mark import REDACTED
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.capping import CUT_MARK
from harness_retro.transcripts.events import unique_call_id
from harness_retro.transcripts.interpreting import ByHook
from harness_retro.transcripts.outcomes import ENDINGS, REFUSALS
from harness_retro.transcripts.recorded_calls import RecordedCall, RecordedSession

REFUSED_BY_HOOK = REFUSALS[ByHook]


class PastCall(Struct, frozen=True):
    call: Block
    outcome: str
    # The fields of its input that the store does not have whole, each with why: `cut` or `redacted`.
    gaps: dict[str, str]


def past_calls(session: RecordedSession, project: str, layout: Layout) -> Iterator[tuple[int, PastCall]]:
    """Each with its place among the session's calls."""
    launches = (it.logged.launch for it in session.calls)
    agent_types: dict[str, str] = {launch.agent: launch.type for launch in launches if launch and launch.agent}
    folders = cache(lambda cwd: folders_of(cwd, project, layout))
    skills: tuple[str, ...] = ()
    for place, recorded in enumerate(session.calls):
        call = recorded.call
        if recorded.counts and call.tool:
            at, cwd = moment_of(call.at), call.cwd or session.folder
            root, home = folders(cwd)
            told = Block(
                id=unique_call_id(call.id, at),
                at=at,
                project=project,
                session=session.id,
                hook=None,
                tool=call.tool,
                input=call.input,
                cwd=cwd,
                root=root,
                home=home,
                branch=call.branch or None,
                permission_mode=call.permission_mode or None,
                agent_id=call.agent_id or None,
                redacted=call.is_redacted,
                message=None,
                tool_use_id=call.id,
                started_in=session.folder,
                agent_type=agent_types.get(call.agent_id) or None,
                skills=skills,
            )
            yield place, PastCall(told, _outcome(recorded), _gaps(recorded))
        if call.tool == "Skill" and not recorded.refusal:
            skills += (str(call.input.get("skill") or "").removeprefix("/"),)


def _outcome(recorded: RecordedCall) -> str:
    return REFUSALS[type(recorded.refusal)] if recorded.refusal else ENDINGS[recorded.logged.ending]


def _gaps(recorded: RecordedCall) -> dict[str, str]:
    call = recorded.call
    texts = {field: str(value) for field, value in call.input.items()} if call.is_cut or call.is_redacted else {}
    redacted = {field: "redacted" for field, text in texts.items() if call.is_redacted and REDACTED in text}
    return redacted | {field: "cut" for field, text in texts.items() if call.is_cut and CUT_MARK.search(text)}
