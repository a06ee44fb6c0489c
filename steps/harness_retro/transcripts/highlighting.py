"""Picks the highlights of one transcript from its redacted notes and log."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Literal

from harness_retro.core.period import moment_of
from harness_retro.core.text import shorten
from harness_retro.transcripts.causes import cause_of
from harness_retro.transcripts.highlights import Highlights, HookIncident, Launched, Loaded, Mishap, RedCheck
from harness_retro.transcripts.log import Ending, HookEnding, HookRun, Log, LoggedCall
from harness_retro.transcripts.logged_calls import calls_in
from harness_retro.transcripts.notes import Message, Notes, SkillUse
from harness_retro.transcripts.reader import reader

# A hook that takes less is not worth a finding however often it runs.
_SLOW_MILLISECONDS = 2000
# Characters kept.
_SUBJECT, _ERROR = 400, 300
# A remedy is one of so many calls after the failure, and has this share of the shorter one's words in common with it.
_REMEDY_WITHIN, _REMEDY_LIKENESS = 4, 0.4
_LAUNCHING_TOOLS = ("Agent", "Task")
_WORD = re.compile(r"\w+")
_INCIDENTS: dict[HookEnding, Literal["blocked", "failed", "timed-out"]] = {
    HookEnding.BLOCKED: "blocked",
    HookEnding.FAILED: "failed",
    HookEnding.TIMED_OUT: "timed-out",
}


def pick_highlights(notes: Notes, log: Log, runs: Sequence[HookRun]) -> Highlights:
    """`runs` are the log's records of hooks, joined."""
    calls, skills = calls_in(notes, log), _SkillsInUse(notes)
    return Highlights(
        list(_mishaps(calls, skills)),
        [_incident(run) for run in runs if run.ending in _INCIDENTS or (run.milliseconds or 0) >= _SLOW_MILLISECONDS],
        list(_loads(notes, log, skills)),
        list(_launches(calls)),
        [
            RedCheck(it.call.id, moment_of(it.call.at), "", *check.split("\t", 1))
            for it in calls
            for check in it.red_checks
        ],
    )


class _SkillsInUse:
    """A skill or a command is taken to be at work until the next one is called."""

    def __init__(self, notes: Notes) -> None:
        self._places, self._uses = list[int](), list[tuple[str, str]]()
        for place, entry in enumerate(notes.story):
            name = entry.command if type(entry) is Message else entry.name if type(entry) is SkillUse else ""
            if name and isinstance(entry, Message | SkillUse):
                self._places.append(place)
                self._uses.append((name, entry.id))

    def at(self, place: int) -> tuple[str, str]:
        """Its name and the id of its call; both empty if there is none."""
        earlier = bisect_right(self._places, place - 1)
        return self._uses[earlier - 1] if earlier else ("", "")


def _mishaps(calls: Sequence[LoggedCall], skills: _SkillsInUse) -> Iterator[Mishap]:
    """Only the settings can tell whether a call was stopped, so each that may have been is kept."""
    for number, logged in enumerate(calls):
        if logged.ending < Ending.ERROR:
            continue
        call, is_flagged = logged.call, logged.ending == Ending.ERROR
        subject = reader().subject_of(call)
        what = (call.tool, subject, call.cwd, logged.error)
        mishap = Mishap(call.id, moment_of(call.at), "", *what, "failed" if is_flagged else "hidden")
        mishap.cause = cause_of(mishap)
        if mishap.cause or (is_flagged and logged.exit_code is None):
            mishap.subject, mishap.error = _telling_part(mishap), shorten(mishap.error, _ERROR)
            later = calls[number + 1 : number + 1 + _REMEDY_WITHIN]
            mishap.remedy = shorten(_remedy(logged, subject, later), _SUBJECT)
            mishap.milliseconds, mishap.skill = logged.milliseconds or 0, call.skill or skills.at(call.place)[0]
            yield mishap


def _telling_part(mishap: Mishap) -> str:
    """Of a long script, from the command that failed."""
    place = mishap.subject.find(mishap.cause.culprit) if mishap.cause else 0
    start = max(mishap.subject.rfind(it, 0, place) for it in "\n;&") + 1 if place > _SUBJECT // 2 else 0
    return shorten(mishap.subject[start:].lstrip(), _SUBJECT)


def _remedy(failed: LoggedCall, subject: str, later: Sequence[LoggedCall]) -> str:
    """A call made before the failure was known ran beside it, and is no answer to it."""
    call = failed.call
    known, words = call.at + timedelta(milliseconds=failed.milliseconds or 0), set(_WORD.findall(subject[:_SUBJECT]))
    for it in later:
        is_alike = (it.call.tool, it.call.agent_id) == (call.tool, call.agent_id)
        if is_alike and it.ending == Ending.SUCCESS and it.call.at >= known:
            other = reader().subject_of(it.call)
            others = set(_WORD.findall(other[:_SUBJECT]))
            if other != subject and len(words & others) > _REMEDY_LIKENESS * min(len(words), len(others)):
                return other
    return ""


def _incident(run: HookRun) -> HookIncident:
    ending, error = _INCIDENTS.get(run.ending) or "slow", shorten(run.error, _ERROR)
    what = (run.event, run.command, ending, run.milliseconds or 0, error)
    return HookIncident(run.id, moment_of(run.at), "", *what, run.original)


def _loads(notes: Notes, log: Log, skills: _SkillsInUse) -> Iterator[Loaded]:
    """Of what hooks add, only that at the start is kept, since some add a line to every call."""
    first_turn = min((turn.at for turn in notes.turns), default=None)
    if first_turn and notes.state.client:
        yield Loaded("", moment_of(first_turn), "", "client", notes.state.client, 0, True)
    for it in log.loads:
        is_at_start = first_turn is not None and it.at <= first_turn
        if it.kind == "left-out":
            name, call = skills.at(it.place)
            yield Loaded(call, moment_of(it.at), "", it.kind, name, it.characters)
        elif not it.agent and (is_at_start or it.kind != "hook-context"):
            yield Loaded("", moment_of(it.at), "", it.kind, "\n".join(it.names), it.characters, is_at_start)


def _launches(calls: Sequence[LoggedCall]) -> Iterator[Launched]:
    for it in calls:
        if it.call.tool in _LAUNCHING_TOOLS and it.ending < Ending.ERROR and "model" not in it.call.input:
            kind = it.launch.type if it.launch else str(it.call.input.get("subagent_type") or "")
            yield Launched(it.call.id, moment_of(it.call.at), "", kind)
