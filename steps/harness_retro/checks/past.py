"""Holds checks against recorded calls: what each call did to them, and what the guard would have said."""

from collections.abc import Iterator, Sequence

from harness_retro.checks.acts import Call, Surroundings, acts_of
from harness_retro.checks.check import Check
from harness_retro.checks.conduct import Effect, Outcome, State, advance, effects_of, first_state
from harness_retro.checks.refusal import checks_named_in, refusal_for
from harness_retro.core import paths
from harness_retro.repos.layout import Checkout, Layout
from harness_retro.transcripts.recorded_calls import RecordedCall, RecordedSession

# The calls of a session that mean something for one check, each with what.
Course = list[tuple[RecordedCall, list[Effect]]]


def course_of(session: RecordedSession, check: Check, layout: Layout) -> Course:
    """Empty where the check needs the session's earlier calls and the store lacks some."""
    course: Course = []
    for recorded in session.calls if check.kind == "never" or session.is_whole else ():
        made = recorded.call
        call = Call(made.tool, made.input, made.cwd or session.folder, made.is_cut)
        if acts_of(call, check.patterns) and (
            effects := effects_of(check, call, _surroundings(layout, session.folder, made.branch))
        ):
            course.append((recorded, effects))
    return course


def outcomes_in(course: Course, check: Check) -> Iterator[tuple[RecordedCall, Outcome]]:
    """For each call that was a chance, whether it ran or not. That of an `after` check is the call that made it due."""
    state, pending = first_state(check), None
    for recorded, effects in course:
        outcome, next_state = advance(check, state, effects)
        # A needed call that fails has still run. An edit or a commit that fails has changed nothing.
        has_run = recorded.refusal is None and (recorded.has_succeeded or "needed" in effects)
        if not recorded.has_succeeded:
            next_state = advance(check, state, ["needed"])[1]
        if outcome and (has_run or check.kind != "after"):
            yield pending or recorded, outcome
        if has_run:
            state = next_state
            pending = recorded if check.kind == "after" and state == "due" else None
    if pending:
        yield pending, "broken"


def refusals_in(session: RecordedSession, checks: Sequence[Check], layout: Layout) -> list[str | None]:
    """For each of the session's calls, the guard's message, or None if it would have let the call pass."""
    broken = [
        (
            check,
            {
                id(call)
                for call, outcome in outcomes_in(course_of(session, check, layout), check)
                if outcome == "broken"
            },
        )
        for check in checks
        if check.kind != "after"
    ]
    return [refusal_for([check for check, calls in broken if id(it) in calls]) or None for it in session.calls]


def refusal_of(checks: Sequence[Check], call: Call, root: str, branch: str, recorded_message: str) -> str | None:
    """For a call without its session. A needed call counts as missing if the guard said so when it was made."""
    surroundings, broken = _surroundings(Layout(False, [Checkout(root, None)]), call.cwd, branch), []
    for check in checks:
        state: State = "due" if check.name in checks_named_in(recorded_message) else "done"
        if advance(check, state, effects_of(check, call, surroundings))[0] == "broken":
            broken.append(check)
    return refusal_for(broken) or None


def _surroundings(layout: Layout, start: str, branch: str) -> Surroundings:
    def inside(path: str) -> str | None:
        found = layout.split(paths.normal(path))
        return found[1] if found else None

    def branch_at(folder: str) -> str:
        """A transcript has the branch of the checkout that its session began in, and `HEAD` where there is none."""
        root, own_root = (layout.root_of(paths.normal(it)) for it in (folder, start))
        return branch if root is not None and root == own_root and branch != "HEAD" else ""

    return Surroundings(inside, branch_at)
