"""A hook keeps the session waiting, or runs into its timeout. One finding for each program, over all its events."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.findings import hook_history, patching
from harness_retro.findings.cost import Cost, minutes_of
from harness_retro.findings.finding import Case, Code, Day, Decimal, Phrase, Proposal, Text, Values
from harness_retro.findings.hook_history import HookProgram
from harness_retro.findings.rule import Observed, Rule
from harness_retro.patches.edits import RunHookInBackground
from harness_retro.transcripts.highlights import HookIncident
from harness_retro.transcripts.notes import HookSum

# The agent needs the answer of these hooks, so they cannot run in the background.
_AWAITED = ("PreToolUse", "UserPromptSubmit", "SessionStart", "PermissionRequest")
# A hook after a call often rewrites the file, and in the background it would race with the next edit.
_VARIANTS = dict.fromkeys(_AWAITED, "awaited") | {"PostToolUse": "after-a-call"}
_ON_EVERY_CALL = ("PreToolUse", "PostToolUse")
_LEAST_TIMEOUTS = 3
# Milliseconds of a run that are more than any script needs to start.
_NOTICEABLE = 500


class Slowness(Struct, frozen=True):
    run_seconds: int
    session_seconds: int
    minutes: int


def find(observed: Observed) -> Iterator[Proposal]:
    least, numbered = observed.settings.get("findings.slow_hook", Slowness), observed.subjects_of("slow-hook")
    for program in observed.hook_programs:
        has_a_number = program.subject in numbered
        waits = [it for it in program.ended("slow", "timed-out") if not _runs_in_background(it, observed)]
        proposal = _proposal(program, waits, least, has_a_number, observed) if waits else None
        proposal = proposal or _frequent(program, least, observed)
        if proposal and (has_a_number or not hook_history.is_gone(program, observed.harness, observed.recency)):
            yield proposal


def _runs_in_background(run: HookIncident | HookSum, observed: Observed) -> bool:
    hook = hook_history.registered(observed.harness, run.event, run.command)
    return hook is not None and hook.is_async


def _frequent(program: HookProgram, least: Slowness, observed: Observed) -> Proposal | None:
    """A hook on every call can cost minutes in a session though no single run stands out."""
    sums = [
        (session, it)
        for session, it in reversed(program.sums)
        if it.event in _ON_EVERY_CALL and it.milliseconds >= max(1000 * least.session_seconds, _NOTICEABLE * it.count)
        if not _runs_in_background(it, observed)
    ]
    if not sums or (minutes := minutes_of(sum([it.milliseconds for _, it in sums]))) < least.minutes:
        return None
    event, command, runs = sums[0][1].event, sums[0][1].command, sum([it.count for _, it in sums])
    values: Values = {
        "hook": Code(program.name_of(command)),
        "event": Code(event),
        "mean": Decimal(60 * minutes / runs),
        "where": hook_history.whereabouts(observed.harness, event, command),
    }
    cases = [
        Case(
            session.id,
            session.at or "",
            it.count,
            {"event": Code(it.event), "seconds": Decimal(it.milliseconds / 1000)},
        )
        for session, it in sums
    ]
    variant = f"frequent {_VARIANTS.get(event, '')}"
    lines = hook_history.lines_of(observed.harness, [(event, command)])
    return Proposal(cases, program.subject, values, variant, cost=Cost(minutes=minutes), lines=lines)


def _proposal(
    program: HookProgram, waits: list[HookIncident], least: Slowness, has_a_number: bool, observed: Observed
) -> Proposal | None:
    (event, command), worst = max(hook_history.by_hook(waits).items(), key=lambda it: _milliseconds(it[1]))
    sums = [(session.id, it) for session, it in program.sums if (it.event, it.command) == (event, command)]
    runs, sessions = sum([it.count for _, it in sums]), len({session for session, _ in sums})
    times, timeouts = sorted(it.milliseconds for it in worst), [it for it in waits if it.ending == "timed-out"]
    is_usually_slow = 2 * sum(time >= 1000 * least.run_seconds for time in times) >= runs
    is_slow = is_usually_slow or sum(times) >= 1000 * least.session_seconds * sessions
    is_costly = is_slow and minutes_of(_milliseconds(waits)) >= least.minutes
    if not (is_costly or len(timeouts) >= _LEAST_TIMEOUTS or has_a_number):
        return None
    values: Values = {
        "hook": Code(program.name_of(command)),
        "event": Code(event),
        "slow": len(times),
        "runs": runs,
        "median": Decimal(times[len(times) // 2] / 1000),
        "timeouts": len(timeouts),
        "timed_out": Phrase("timed_out") if timeouts else Text(""),
        "timeout_event": Code(timeouts[0].event if timeouts else ""),
        "timeout_hook": Code(program.name_of(timeouts[0].command) if timeouts else ""),
        "first_timeout": Day(timeouts[-1].at) if timeouts else Text(""),
        "where": hook_history.whereabouts(observed.harness, event, command),
    }
    variant = "timeouts" if len(timeouts) >= _LEAST_TIMEOUTS else _VARIANTS.get(event, "")
    hook = hook_history.registered(observed.harness, event, command)
    # One that has sent the agent back, or that gives it a verdict after a call, must be waited for.
    is_unawaited = event not in _VARIANTS and not program.ended("blocked") and variant != "timeouts"
    hooks = dict.fromkeys([(event, command), *((it.event, it.command) for it in timeouts)])
    return Proposal(
        _cases(waits),
        program.subject,
        values,
        variant,
        cost=Cost(minutes=minutes_of(_milliseconds(waits))),
        lines=hook_history.lines_of(observed.harness, hooks),
        edits=patching.editing_a_hook(hook, RunHookInBackground) if is_unawaited else [],
    )


def _cases(waits: list[HookIncident]) -> list[Case]:
    """One for each session, with its worst wait as the example. Timeouts come first."""
    counts, worst = Counter(it.session for it in waits), dict[str, HookIncident]()
    for it in sorted(waits, key=lambda it: (it.ending == "slow", -it.milliseconds)):
        worst.setdefault(it.session, it)
    return [replace(hook_history.case_of(it), count=counts[session]) for session, it in worst.items()]


def _milliseconds(incidents: list[HookIncident]) -> int:
    return sum([it.milliseconds for it in incidents])


RULE = Rule(
    find=find,
    phrases={
        "title": "The {event} hook {hook} is slow",
        "counts": (
            "You waited for it {count:time}, in {sessions:session}. On {event}, {slow} of its {runs:run} took two "
            "seconds or more, with a median of {median} s.{timed_out}"
        ),
        "counts/frequent": "You waited for it {count:time}, in {sessions:session}, for {mean} s on average.",
        "timed_out": " Since {first_timeout} it has timed out {timeouts:time}, last on {timeout_event}.",
        "example": "{when}, {event}: {seconds} s",
        "note": "{where}",
        "change": (
            'If nothing has to wait for its result, add `"async": true` to its entry, and it runs in the background. '
            "Otherwise time its command by hand, to see what takes so long."
        ),
        "action": "Stop waiting for {hook}",
        "change/awaited": (
            "The agent needs its answer, so it cannot run in the background. Time its command by hand to see what "
            "takes so long. A hook on a tool can be narrowed with its matcher or an `if`."
        ),
        "change/after-a-call": (
            "Move it to the event `Stop`, so that it runs once a turn on all that changed, or narrow it with its "
            'matcher or an `if`. If it changes no file and tells the agent nothing, `"async": true` will do.'
        ),
        "title/timeouts": "The hook {timeout_hook} times out",
        "change/timeouts": (
            "A run that times out costs the whole wait and does nothing. Run the command by hand to see what holds it "
            'up. Until that is mended, give its entries a short `timeout`, or `"async": true`.'
        ),
        "action/timeouts": "Find out why {timeout_hook} times out",
    },
)
