"""A case of `search` as a row of `--json`. docs/evidence.md explains the keys, which are public."""

from collections.abc import Mapping

from msgspec import Struct

from harness_retro.core.period import moment_of
from harness_retro.lookup.search import Case
from harness_retro.lookup.timeline import Called, Said, outcome_of


class _Row(Struct, frozen=True):
    id: str
    kind: str
    session: str
    at: str


class _Prompt(_Row, frozen=True):
    text: str


class _Call(_Row, frozen=True):
    tool: str
    input: Mapping[str, object]
    cut: bool
    redacted: bool
    cwd: str
    agent: str | None
    skill: str | None
    outcome: str
    seconds: float | None
    exit_code: int | None
    error: str | None


class _HookRun(_Row, frozen=True):
    event: str
    command: str
    outcome: str
    seconds: float | None
    error: str | None


def row_of(case: Case) -> _Row:
    it, where = case.what, (case.session, moment_of(case.at))
    if isinstance(it, Said):
        return _Prompt(case.id, "prompt", *where, it.text)
    if not isinstance(it, Called):
        seconds = _seconds(it.milliseconds)
        return _HookRun(case.id, "hook", *where, it.event, it.command, outcome_of(it), seconds, it.error or None)
    logged, call = it.logged, it.logged.call
    return _Call(
        case.id,
        "call",
        *where,
        tool=call.tool,
        input=call.input,
        cut=call.is_cut,
        redacted=call.is_redacted,
        cwd=call.cwd,
        agent=call.agent_id or ("unnamed" if call.in_subagent else None),
        skill=call.skill or None,
        outcome=it.outcome,
        seconds=_seconds(logged.milliseconds),
        exit_code=logged.exit_code,
        error=it.error or None,
    )


def _seconds(milliseconds: int | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000
