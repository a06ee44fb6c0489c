"""One hook is registered twice in different words, such as once bare and once in a wrapper.

The client drops a second handler only if it is the same to the letter. The sessions show it also where one of the two
entries is in a file that cannot be read here.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from harness_retro.findings import hook_history
from harness_retro.findings.cost import Cost, minutes_of
from harness_retro.findings.finding import Case, Code, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.hook_history import HookProgram
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.events import SessionDigest
from harness_retro.transcripts.notes import HookSum

_COMMAND_SHOWN = 110
# With fewer, one entry may have replaced the other while a session ran. So many sessions in which the hook ran
# once show that the second entry is gone.
_LEAST_SESSIONS = 2


def find(observed: Observed) -> Iterator[Proposal]:
    seen = {it.subject: proposal for it in observed.hook_programs if (proposal := _seen_twice(it, observed))}
    yield from seen.values()
    for fault in observed.harness.hook_faults:
        subject = hook_history.subject_of_command(fault.hook.command)
        if fault.why == "twice" and fault.other and subject not in seen:
            values: Values = {"hook": Code(fault.hook.command, _COMMAND_SHOWN), "event": Code(fault.hook.event)}
            other = next((it.command for it in observed.harness.hooks if it.place == fault.other), "")
            lines = [Line(fault.hook.place, fault.hook.command), Line(fault.other, other)]
            yield seen.setdefault(subject, Proposal([Case()], subject, values, "written", lines=lines))


def _seen_twice(program: HookProgram, observed: Observed) -> Proposal | None:
    doubles = list(_doubles(program))
    if len(sessions := {session.id: session for session, _, _ in doubles}) < _LEAST_SESSIONS:
        return None
    latest = list(dict.fromkeys(session.id for session, _ in reversed(program.sums)))[:_LEAST_SESSIONS]
    if sessions.keys().isdisjoint(latest) and program.subject not in observed.subjects_of("doubled-hook"):
        return None
    _, bare, wrapped = max(doubles, key=lambda it: it[2].count)
    errors = [it for it in program.ended("failed") if it.session in sessions]
    values: Values = {
        "hook": Code(bare.name),
        "event": Code(bare.event),
        "bare": Code(bare.command, _COMMAND_SHOWN),
        "wrapped": Code(wrapped.command, _COMMAND_SHOWN),
        "runs": sum([min(one.count, other.count) for _, one, other in doubles]),
        "errors": len(errors),
        "failing": Phrase("failing") if errors else Text(""),
    }
    quiet = [it for it in sessions.values() if all(error.session != it.id for error in errors)]
    cases = list(map(hook_history.case_of, errors))
    cases += [Case(it.id, it.at or "", values={"event": Code(bare.event)}) for it in quiet]
    wasted = sum([min(one.milliseconds, other.milliseconds) for _, one, other in doubles])
    lines = hook_history.lines_of(observed.harness, [(bare.event, bare.command), (bare.event, wrapped.command)])
    return Proposal(
        cases, program.subject, values, cost=Cost(failed_calls=len(errors), minutes=minutes_of(wasted)), lines=lines
    )


def _doubles(program: HookProgram) -> Iterator[tuple[SessionDigest, HookSum, HookSum]]:
    """Two plugins may have scripts of one name, so a plugin's hook is never taken for a double."""
    if len({it.command for _, it in program.sums}) < 2:
        return
    alike = defaultdict[tuple[str, str, str], list[tuple[SessionDigest, HookSum]]](list)
    for session, it in program.sums:
        if "CLAUDE_PLUGIN_ROOT" not in it.command:
            alike[session.id, it.event, it.name].append((session, it))
    for group in alike.values():
        for (session, bare), (_, wrapped) in permutations(group, 2):
            if bare.command != wrapped.command and wrapped.command.rstrip("'\" ").endswith(bare.command):
                yield session, bare, wrapped


RULE = Rule(
    find=find,
    per="session",
    phrases={
        "title": "The hook {hook} is registered twice",
        "counts": "In {sessions:session} it ran twice on one event, {runs:time} in all.{failing}",
        "failing": " It also failed there {errors:time}, as two copies do when they race for one file.",
        "example": "{when}, {event}",
        "note": "One entry is {bare}, the other {wrapped}.",
        "change": (
            "Delete one of the two. `/hooks` shows which settings file has each; the second is often in "
            "`~/.claude/settings.json`."
        ),
        "action": "Register {hook} once",
        "counts/written": "Both entries are on {event}, and the client runs both, since they differ in wording.",
        "example/written": "",
        "note/written": "",
        "change/written": "Delete one of the two entries.",
    },
)
