"""The result of a trial, which is also its JSON. docs/try.md explains the keys, which are public."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import get_args

from msgspec import Struct

from harness_retro.core.text import one_line, shorten
from harness_retro.hooks.replay.decision import Answer
from harness_retro.redaction.redactor import Redactor
from harness_retro.trial.judging import Failure, Judged, Kind

_MESSAGE_LENGTH = 300


class Row(Struct, frozen=True):
    id: str
    tool: str
    input: Mapping[str, object]
    session: str | None
    at: str | None
    # How the call ended at the time.
    outcome: str
    # `allow`, `ask` or `deny`; None for a call that is not judged.
    before: str | None
    after: str | None
    by: str | None
    message: str | None
    reason: str | None


class HookFailure(Struct, frozen=True):
    hook: str
    side: str | None
    # That of its first failure.
    message: str
    ids: list[str]


class Report(Struct, frozen=True, kw_only=True):
    project: str
    since: str | None
    until: str | None
    base: str
    changes: list[str]
    sessions: int
    calls: int
    # Those that the change can affect.
    replayed: int
    # Those of them that are stopped in the same way on both sides.
    still_blocked: int
    newly_blocked: list[Row]
    newly_allowed: list[Row]
    softened: list[Row]
    newly_approved: list[Row]
    no_longer_approved: list[Row]
    not_judged: list[Row]
    hook_failures: list[HookFailure]
    notes: list[str]


def rows_by_kind(results: Iterable[Judged], redact: Redactor) -> dict[str, list[Row]]:
    """Oldest first. The secret patterns in force may be newer than the stored call, so it is redacted again."""
    rows: dict[str, list[Row]] = {kind: [] for kind in get_args(Kind)}
    for it in sorted(results, key=lambda it: it.past.call.at or ""):
        if it.kind:
            call, is_judged = it.past.call, it.kind != "not_judged"
            row = Row(
                id=call.id,
                tool=call.tool or "",
                input=redact.value(call.input),
                session=call.session,
                at=call.at,
                outcome=it.past.outcome,
                before=_decision(it.before) if is_judged else None,
                after=_decision(it.after) if is_judged else None,
                by=shown(it.by, redact) or None,
                message=shown(it.message, redact) or None,
                reason=it.reason,
            )
            rows[it.kind].append(row)
    return rows


def hook_failures(results: Iterable[Judged], redact: Redactor) -> list[HookFailure]:
    groups: defaultdict[tuple[str, str], list[tuple[Failure, str]]] = defaultdict(list)
    for it in results:
        for failure in it.failures:
            groups[failure.hook, failure.side].append((failure, it.past.call.id))
    return [
        HookFailure(shown(hook, redact), side or None, shown(group[0][0].fault, redact), [call for _, call in group])
        for (hook, side), group in groups.items()
    ]


def shown(text: str, redact: Redactor) -> str:
    return shorten(one_line(redact(text)), _MESSAGE_LENGTH)


def _decision(stopping: Answer | None) -> str:
    return stopping.decision if stopping else "allow"
