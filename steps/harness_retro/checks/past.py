"""Holds checks against recorded calls: what each call did to them, and what the guard would have said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from harness_retro.checks.acts import Call, Surroundings, acts_of, patterns_for
from harness_retro.checks.check import Check, Pattern
from harness_retro.checks.conduct import Effect, Outcome, State, advance, effects_of, first_state
from harness_retro.checks.refusal import checks_named_in, refusal_for
from harness_retro.core import paths
from harness_retro.repos.layout import Checkout, Layout
from harness_retro.transcripts.recorded_calls import RecordedCall, RecordedSession

# The calls of a session that mean something for one check, each with what.
Course = list[tuple[RecordedCall, list[Effect]]]


def courses_of(session: RecordedSession, checks: Sequence[Check], layout: Layout) -> list[Course]:
    """One for each check. It is empty where the check needs the session's earlier calls and the store lacks some."""
    courses: list[Course] = [[] for _ in checks]
    countable = [it for it in zip(checks, courses, strict=True) if it[0].kind == "never" or session.is_whole]

    @cache
    def concerned_with(tool: str) -> list[tuple[Check, Course, list[Pattern]]]:
        return [(check, course, own) for check, course in countable if (own := patterns_for(tool, check.patterns))]

    # Call by call, so that a shell line is parsed once for all checks.
    for recorded in session.calls:
        made = recorded.call
        call = Call(made.tool, made.input, made.cwd or session.folder, made.is_cut)
        for check, course, patterns in concerned_with(made.tool):
            if acts_of(call, patterns) and (
                effects := effects_of(check, call, _surroundings(layout, session.folder, made.branch))
            ):
                course.append((recorded, effects))
    return courses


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
    enforced = [it for it in checks if it.kind != "after"]
    broken = defaultdict[int, list[Check]](list)
    for check, course in zip(enforced, courses_of(session, enforced, layout), strict=True):
        for recorded, outcome in outcomes_in(course, check):
            if outcome == "broken":
                broken[id(recorded)].append(check)
    return [refusal_for(broken[id(it)]) if id(it) in broken else None for it in session.calls]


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
