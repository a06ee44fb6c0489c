"""Counts how often checks were kept. Only the sessions that have changed since the last run are read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from harness_retro.checks.check import Check
from harness_retro.checks.counts import Breach, CheckCount, DatedCheck
from harness_retro.checks.past import Course, courses_of, outcomes_in
from harness_retro.checks.reading import check_from
from harness_retro.checks.refusal import checks_named_in
from harness_retro.core.period import Period, local_day, moment_of
from harness_retro.core.step import Step
from harness_retro.core.text import shorten
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.by_session import Noted, note_sessions
from harness_retro.transcripts.events import Action
from harness_retro.transcripts.interpreting import ByOwner, CalledOff
from harness_retro.transcripts.log import Ending
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.recorded_calls import RecordedCall, RecordedSession

_Kind = Literal["kept", "broken", "refused", "denied", "stopped", "tried", "tried-in-vain"]
_SUBJECT_KEPT = 2000


class _Occasion(Noted, gc=False):
    # The check's place in the list.
    check: int
    kind: _Kind
    # Only for a breach.
    call: Action | None = None
    skill: str = ""


def count_checks(step: Step, dated: Sequence[DatedCheck], layout: Layout, memo: str) -> list[CheckCount]:
    """`memo` names the step's file for what is known of each session."""
    checks = [check_from(it.name, it.written) for it in dated]

    def occasions_in(session: RecordedSession) -> list[_Occasion]:
        courses = courses_of(session, checks, layout)
        return [it for place, check in enumerate(checks) for it in _occasions(session, check, place, courses[place])]

    conditions = [(it.name, it.written) for it in dated], layout
    sessions = note_sessions(step, memo, _Occasion, occasions_in, __name__, conditions) if checks else {}
    return [
        _count(it, step.period, {name: [o for o in found if o.check == place] for name, found in sessions.items()})
        for place, it in enumerate(dated)
    ]


def _occasions(session: RecordedSession, check: Check, place: int, course: Course) -> Iterator[_Occasion]:
    def occasion(recorded: RecordedCall, kind: _Kind) -> _Occasion:
        call = recorded.call
        noted = _Occasion(call.id, call.record, call.request, moment_of(call.at), place, kind)
        if kind in ("broken", "refused", "denied"):
            noted.call = Action(call.tool, shorten(reader().subject_of(call), _SUBJECT_KEPT))
            noted.skill = recorded.last_skill
        return noted

    has_had_its_chance = False
    for recorded, outcome in outcomes_in(course, check):
        if not recorded.counts or isinstance(recorded.refusal, CalledOff):
            continue
        if check.name in checks_named_in(recorded.hook_message):
            continue
        if check.kind == "never" and outcome == "broken" and recorded.refusal:
            yield occasion(recorded, "denied" if isinstance(recorded.refusal, ByOwner) else "refused")
        # A commit that did not succeed is made again, and would count twice.
        elif check.kind != "before" or (recorded.has_succeeded and not has_had_its_chance):
            has_had_its_chance = not check.edits
            yield occasion(recorded, outcome)
    refused = (it for it in session.calls if it.refusal)
    yield from (occasion(it, "stopped") for it in refused if check.name in checks_named_in(it.hook_message))
    for recorded, effects in course:
        if recorded.counts and not recorded.refusal and {"needed", "exempt"}.intersection(effects):
            yield occasion(recorded, "tried-in-vain" if recorded.logged.ending >= Ending.ERROR else "tried")


def _count(check: DatedCheck, period: Period, by_session: dict[str, list[_Occasion]]) -> CheckCount:
    since = _first_moment(check, period)
    found = [(session, it) for session, own in by_session.items() for it in own if it.at >= since]
    breaches = [
        Breach(it.id, session, it.at, it.call, it.kind == "broken", it.kind == "denied", it.skill)
        for session, it in found
        if it.call
    ]
    kinds = Counter(it.kind for _, it in found)
    return CheckCount(
        check,
        chances=dict(Counter(session for session, it in found if it.call or it.kind == "kept")),
        breaches=sorted(breaches, key=lambda it: it.at),
        stopped=kinds["stopped"],
        tries=kinds["tried"] + kinds["tried-in-vain"],
        failed_tries=kinds["tried-in-vain"],
    )


def _first_moment(check: DatedCheck, period: Period) -> str:
    """The start of the day on which its instruction came in. Empty if that is not known."""
    since = check.source.since if check.source else None
    return moment_of(Period(local_day(since, period.timezone), None, period.timezone).start) if since else ""
