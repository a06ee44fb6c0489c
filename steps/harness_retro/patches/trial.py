"""Tries the checks and the permission rules of patches on the period's calls. No hook is run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from harness_retro.checks.counts import DatedCheck, Written
from harness_retro.checks.past import refusals_in
from harness_retro.checks.reading import checks_from
from harness_retro.core import paths
from harness_retro.core.period import moment_of
from harness_retro.core.step import Step
from harness_retro.core.text import shorten
from harness_retro.harness.permission_rules import PermissionRule, Places
from harness_retro.harness.permissions import Request, Rule, stopping_rule
from harness_retro.patches.edits import AddCheck, AddPermission, Edit, RegisterGuard
from harness_retro.patches.patch import StoppedCall, Trial
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.by_session import Noted, note_sessions
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.recorded_calls import RecordedCall, RecordedSession

_EXAMPLES, _SUBJECT_KEPT = 2, 300


class _Tried(Struct, frozen=True):
    effect: Literal["guard", "deny", "ask"]
    checks: dict[str, Written] = {}
    rule: str = ""


class _Hit(Noted, gc=False):
    # The finding's.
    key: str
    has_run: bool
    call: Action


def try_patches(
    step: Step, patches: Mapping[str, Sequence[Edit]], declared: Sequence[DatedCheck], layout: Layout
) -> dict[str, Trial]:
    """Both by the finding's key. A patch that stops no kind of call has no trial."""
    tried = {key: it for key, patch in patches.items() if (it := _to_try(patch, declared))}
    compiled = {key: checks_from(it.checks) for key, it in tried.items()}

    def hits_in(session: RecordedSession) -> list[_Hit]:
        hits = []
        for key, it in tried.items():
            stops = refusals_in(session, compiled[key], layout) if it.checks else _covered(session, it.rule)
            hits += [_hit(key, call) for call, stop in zip(session.calls, stops, strict=True) if stop and call.counts]
        return hits

    found = (
        note_sessions(step, "trials_memo", _Hit, hits_in, __name__, (sorted(tried.items()), layout)) if tried else {}
    )
    return {
        key: _trial(it, [(session, hit) for session, hits in found.items() for hit in hits if hit.key == key])
        for key, it in tried.items()
    }


def _to_try(patch: Sequence[Edit], declared: Sequence[DatedCheck]) -> _Tried | None:
    """A guard that is newly registered enforces the checks that are there already too."""
    checks = {it.name: it.written for it in declared if any(isinstance(edit, RegisterGuard) for edit in patch)}
    checks |= {it.name: it.written for it in patch if isinstance(it, AddCheck)}
    rules = (_Tried(it.effect, rule=it.rule) for it in patch if isinstance(it, AddPermission))
    return _Tried("guard", checks) if checks else next(rules, None)


def _covered(session: RecordedSession, written: str) -> Iterator[bool]:
    rules, home = [Rule("deny", written, "")], paths.home_of(session.folder) or "~"
    words = rule.command_words if (rule := PermissionRule.parse(written)) else []
    for call in (it.call for it in session.calls):
        # Most lines lack a word of the rule, and parsing them all would take long.
        is_likely = all(word in str(call.input.get("command")) for word in words)
        request = Request(call.tool, call.input, Places(call.cwd, session.folder, home))
        yield is_likely and stopping_rule(rules, request) is not None


def _hit(key: str, recorded: RecordedCall) -> _Hit:
    call = recorded.call
    shown = Action(call.tool, shorten(reader().subject_of(call), _SUBJECT_KEPT))
    return _Hit(call.id, call.record, call.request, moment_of(call.at), key, recorded.refusal is None, shown)


def _trial(tried: _Tried, hits: list[tuple[str, _Hit]]) -> Trial:
    """The examples are the latest calls that ran, since those are what the owner would lose."""
    ran = sorted((StoppedCall(it.id, session, it.at, it.call) for session, it in hits if it.has_run), key=_moment)
    return Trial(tried.effect, len(hits), len({session for session, _ in hits}), len(ran), ran[::-1][:_EXAMPLES])


def _moment(call: StoppedCall) -> str:
    return call.at
