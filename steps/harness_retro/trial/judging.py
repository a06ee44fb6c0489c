"""Works out what a change does to each call that it can affect, starting as few hooks as will tell."""

from collections.abc import Callable, Hashable, Sequence
from typing import Literal

from msgspec import Struct

from harness_retro.core.scratch import scratch_folder
from harness_retro.hooks.replay.asking import ask_rules, workers
from harness_retro.hooks.replay.bases import sandboxes_folder
from harness_retro.hooks.replay.decision import STOPPING, Answer, strongest
from harness_retro.hooks.replay.selection import request_of
from harness_retro.trial.asker import Asker, Unknown
from harness_retro.trial.change import Change, Side
from harness_retro.trial.past_calls import REFUSED_BY_HOOK, PastCall
from harness_retro.trial.sifting import Affected

# In the order in which they are shown. docs/try.md explains each.
Kind = Literal["newly_blocked", "newly_allowed", "softened", "newly_approved", "no_longer_approved", "not_judged"]


class Failure(Struct, frozen=True):
    hook: str
    # The name of a side; empty for a hook that is the same on both.
    side: str
    fault: str


class Judged(Struct):
    past: PastCall
    # None if the change makes no difference to the call.
    kind: Kind | None = None
    # What stops the call on each side, if anything does.
    before: Answer | None = None
    after: Answer | None = None
    # What makes the difference.
    by: str = ""
    message: str = ""
    # Why it is not judged.
    reason: str | None = None
    failures: list[Failure] = []
    # Those of the working tree's changed hooks, by the hook's identity.
    answers: dict[Hashable, Answer] = {}


def judge(change: Change, affected: Sequence[Affected], advance: Callable[[int], None]) -> list[Judged]:
    with scratch_folder("try-", sandboxes_folder()) as folder, workers() as (pool, stop):
        judge_one = _Judge(change, {side: Asker(side, folder, stop) for side in change.sides})
        results = []
        for judged in pool.map(judge_one, affected):
            results.append(judged)
            advance(1)
        return results


class _Judge(Struct, frozen=True):
    change: Change
    askers: dict[Side, Asker]

    def __call__(self, affected: Affected) -> Judged:
        judged, views = Judged(affected.past), (affected.before, affected.after)
        answers = [list(view.guard) for view in views]
        self._decide(judged, answers)
        is_refused = [_decision(it) == "deny" for it in (judged.before, judged.after)]
        asked = [
            (side, handler)
            for side, view, is_settled in zip(self.change.sides, views, is_refused, strict=True)
            for handler in view.handlers
            # A hook can take a call past a deny rule only by rewriting it.
            if not is_settled or self.askers[side].may_rewrite(handler)
        ]
        obstacles = (self.askers[side].obstacle(handler, affected.past) for side, handler in asked)
        if unknown := next(filter(None, obstacles), None if all(is_refused) else affected.unknown):
            return _not_judged(judged, unknown)
        for side, handler in asked:
            if isinstance(answer := self.askers[side].answer(handler, affected.past), Unknown):
                return _not_judged(judged, answer)
            answers[side is self.change.after].append(answer)
            judged.answers |= {handler.identity: answer} if side is self.change.after else {}
            judged.failures += [Failure(answer.by, side.name, answer.fault)] if answer.fault else []
        self._decide(judged, answers)
        if _decision(judged.before) != _decision(judged.after):
            if isinstance(shared := self._shared_answers(affected, judged), Unknown):
                return _not_judged(judged, shared)
            self._decide(judged, [its_answers + shared for its_answers in answers])
        return _classified(judged, affected)

    def _decide(self, judged: Judged, answers: list[list[Answer]]) -> None:
        request = request_of(judged.past.call)
        deciding = (
            strongest(its_answers + ask_rules(side.setup.client.rules, request, its_answers))
            for side, its_answers in zip(self.change.sides, answers, strict=True)
        )
        judged.before, judged.after = (it if it and it.decision in STOPPING else None for it in deciding)

    def _shared_answers(self, affected: Affected, judged: Judged) -> list[Answer] | Unknown:
        """An unchanged hook may stop the call anyway. One that cannot be asked is taken to do as it did at the time."""
        answers = []
        for handler in affected.shared:
            answer = self.askers[self.change.after].answer(handler, affected.past)
            if not isinstance(answer, Unknown):
                answers.append(answer)
                judged.failures += [Failure(answer.by, "", answer.fault)] if answer.fault else []
            elif affected.past.outcome == REFUSED_BY_HOOK:
                return answer
        return answers


def _decision(stopping: Answer | None) -> str | None:
    return stopping.decision if stopping else None


def _not_judged(judged: Judged, unknown: Unknown) -> Judged:
    return Judged(judged.past, "not_judged", message=unknown.detail, reason=unknown.reason, failures=judged.failures)


def _classified(judged: Judged, affected: Affected) -> Judged:
    before, after = judged.before, judged.after
    if _decision(before) != _decision(after) and (cause := after or before):
        is_softened = _decision(before) == "deny" and after is not None
        judged.kind = "softened" if is_softened else "newly_blocked" if after else "newly_allowed"
        judged.by, judged.message = cause.by, cause.fault or cause.message
    elif after is None and bool(affected.before.approved_by) != bool(affected.after.approved_by):
        judged.kind = "newly_approved" if affected.after.approved_by else "no_longer_approved"
        judged.by = " and ".join(map(str, affected.after.approved_by or affected.before.approved_by))
    return judged
