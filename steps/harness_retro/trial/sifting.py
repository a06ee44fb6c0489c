"""Picks out the calls that a change can affect. No hook is started for that."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from harness_retro.checks.acts import Call
from harness_retro.checks.check import Check
from harness_retro.checks.past import refusal_of, refusals_in
from harness_retro.checks.refusal import checks_named_in, refusal_for
from harness_retro.harness.hooks import Handler
from harness_retro.harness.permission_rules import PermissionRule
from harness_retro.harness.permissions import Request, Rule, approving_rules, stopping_rule
from harness_retro.hooks.replay.decision import Answer
from harness_retro.hooks.replay.selection import handlers_for, request_of
from harness_retro.hooks.replay.setup import is_the_guard
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.recorded_calls import RecordedSession
from harness_retro.trial.asker import Unknown
from harness_retro.trial.change import Change, Side
from harness_retro.trial.past_calls import PastCall, past_calls


class View(Struct, frozen=True):
    """A call as one side meets it."""

    # Those that see it on this side alone, or that differ from the other side's.
    handlers: list[Handler]
    # The guard's refusal, if it gives one.
    guard: list[Answer]
    # The allow rules that let it run without a question. Worked out only if some allow rule has changed.
    approved_by: list[Rule]


class Affected(Struct, frozen=True):
    past: PastCall
    before: View
    after: View
    # The handlers that are the same on both sides.
    shared: list[Handler]
    # Why a changed rule or check, which passes the call as it is stored, may have met the whole of it.
    unknown: Unknown | None


class Sifter(Struct, dict=True):
    change: Change
    project: str
    layout: Layout
    affected: list[Affected] = []
    calls: int = 0
    sessions: int = 0
    # Release 0.1.0 kept only those of their calls that did not succeed.
    partial_sessions: int = 0

    def sift(self, sessions: Iterable[RecordedSession]) -> "Sifter":
        for session in sessions:
            refusals = [refusals_in(session, side.setup.checks, self.layout) for side in self.change.sides]
            calls = list(past_calls(session, self.project, self.layout))
            self.calls += len(calls)
            self.sessions += bool(calls)
            self.partial_sessions += not session.is_whole
            self.affected += filter(None, (self._affected(past, [it[at] for it in refusals]) for at, past in calls))
        return self

    @cached_property
    def _rules(self) -> list[Rule]:
        return [rule for side in self.change.sides for rule in self.change.rules_only_in(side)]

    @cached_property
    def _checks(self) -> list[Check]:
        return [it for side in self.change.sides for it in self.change.checks_only_in(side) if it.kind != "after"]

    def _affected(self, past: PastCall, refusals: list[str | None]) -> Affected | None:
        request, sides = request_of(past.call), self.change.sides
        seeing = [handlers_for(past.call, request, side.setup.client.handlers) for side in sides]
        versions = [set(map(side.version_of, handlers)) for side, handlers in zip(sides, seeing, strict=True)]
        same = versions[0] & versions[1]

        def view(side: Side, handlers: list[Handler], refusal: str | None) -> View:
            own = [it for it in handlers if side.version_of(it) not in same and not is_the_guard(it)]
            guard = [_as_an_answer(refusal)] if refusal and any(map(is_the_guard, handlers)) else []
            has_allow_rules = any(rule.effect == "allow" for rule in self._rules)
            return View(own, guard, approving_rules(side.setup.client.rules, request) if has_allow_rules else [])

        before, after = map(view, sides, seeing, refusals)
        effects = {_effect(side, request) for side in sides} if self._rules else set()
        is_decided = len(effects) > 1 or bool(before.guard) != bool(after.guard)
        unknown = None if is_decided or after.guard or not past.gaps else self._unknown(past, request)
        is_approved_anew = bool(before.approved_by) != bool(after.approved_by)
        if not (is_decided or unknown or is_approved_anew or before.handlers or after.handlers):
            return None
        shared = [it for it in seeing[1] if self.change.after.version_of(it) in same and not is_the_guard(it)]
        return Affected(past, before, after, shared, unknown)

    def _unknown(self, past: PastCall, request: Request) -> Unknown | None:
        gap, call = past.gaps.get("command"), past.call
        rules = [(str(rule), rule.written) for rule in self._rules if rule.effect != "allow"]
        rules += [(f"the check {check.name}", it.written) for check in self._checks for it in check.calls]
        for name, written in rules if gap else ():
            rule = PermissionRule.parse(written)
            # A secret hides no command, but it may stand where the pattern has an argument.
            words = rule.command_words if rule else []
            may_hide = gap == "cut" or (len(words) > 1 and " ".join(words[:-1]) in request.line)
            if gap and rule and rule.pattern and rule.names(request.tool) and may_hide:
                return Unknown(gap, f"{name} may match the part of their `command` that was {gap} when it was stored")
        stored = Call(request.tool, call.input, request.places.cwd)
        for check in (it for it in self._checks if it.with_text or it.without_text):
            for_any_text = check._replace(with_text="", without_text="")
            if refusal_of([for_any_text], stored, request.places.root, call.branch or "", refusal_for([check])):
                field, why = next(iter(past.gaps.items()))
                return Unknown(
                    why, f"the check {check.name} searches their `{field}`, which was {why} when it was stored"
                )
        return None


def _effect(side: Side, request: Request) -> str | None:
    rule = stopping_rule(side.setup.client.rules, request)
    return rule.effect if rule else None


def _as_an_answer(refusal: str) -> Answer:
    return Answer(f"the check {' and '.join(checks_named_in(refusal))}", "deny", refusal)
