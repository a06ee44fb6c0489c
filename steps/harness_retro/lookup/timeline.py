"""One transcript as the things that happened in it, in their order."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct

from harness_retro.transcripts import notes as noted
from harness_retro.transcripts.hook_runs import joined
from harness_retro.transcripts.interpreting import ByOwner, Interpreter
from harness_retro.transcripts.log import Ending, HookEnding, HookRun, Load, Log, LoggedCall
from harness_retro.transcripts.logged_calls import calls_in
from harness_retro.transcripts.notes import BriefNotes, Failure, Notes
from harness_retro.transcripts.outcomes import ENDINGS, REFUSALS

_TAGS = re.compile(r"^<\w+>|</\w+>$")
_HOOK_ENDINGS = {
    HookEnding.UNKNOWN: "unknown",
    HookEnding.SUCCESS: "ok",
    HookEnding.CANCELLED: "cancelled",
    HookEnding.BLOCKED: "blocked",
    HookEnding.FAILED: "failed",
    HookEnding.TIMED_OUT: "timed-out",
}


class Said(Struct, frozen=True):
    """What the owner typed or the agent wrote, or a mark of the client's between the two."""

    kind: Literal["prompt", "interruption", "skill", "reply", "action", "compaction"]
    text: str
    id: str = ""
    # The agent's words are stored without their moment.
    at: datetime | None = None


class Called(Struct, frozen=True):
    logged: LoggedCall
    outcome: str
    # The record of its refusal. A denial is printed under that id as a candidate.
    result_id: str = ""
    # What the owner said in denying it.
    feedback: str = ""

    @property
    def error(self) -> str:
        """Without the tags around it. The client's long wording of a denial adds nothing to the outcome."""
        return self.feedback if self.outcome == REFUSALS[ByOwner] else _TAGS.sub("", self.logged.error)


Happening = Said | Called | HookRun | Load


def outcome_of(run: HookRun) -> str:
    return _HOOK_ENDINGS[run.ending]


def is_prompt(it: Happening) -> bool:
    return isinstance(it, Said) and it.kind in ("prompt", "skill")


def ids_of(it: Happening) -> list[tuple[str, datetime | None]]:
    if isinstance(it, Called):
        call, launch = it.logged.call, it.logged.launch
        return [(identity, call.at) for identity in (call.id, it.result_id, launch and launch.agent) if identity]
    return [(it.id, it.at)] if isinstance(it, Said | HookRun) and it.id else []


class Judge:
    """Says how each call of one file ended."""

    def __init__(self, notes: BriefNotes | Notes, interpreter: Interpreter) -> None:
        self._failures = {(it.call.id, it.call.record): it for it in notes.story if type(it) is Failure}
        self._interpreter = interpreter

    def __call__(self, logged: LoggedCall) -> Called:
        if (failure := self._failures.get((logged.call.id, logged.call.record))) is None:
            return Called(logged, ENDINGS[logged.ending])
        refusal = self._interpreter.refusal_in(failure)
        outcome = REFUSALS[type(refusal)] if refusal else ENDINGS[Ending.ERROR]
        return Called(logged, outcome, failure.id, refusal.feedback if isinstance(refusal, ByOwner) else "")


def timeline(notes: BriefNotes | Notes, log: Log, interpreter: Interpreter) -> list[Happening]:
    """An entry of the log knows how many of the story came before it, which a clock that steps back would not tell."""
    logged: list[tuple[int, datetime, Happening]] = [(it.place, it.at, it) for it in joined(log.hooks)]
    logged += [(it.place, it.at, it) for it in log.loads]
    calls = map(Judge(notes, interpreter), calls_in(notes, log))
    logged += [(it.logged.call.place, it.logged.call.at, it) for it in calls]
    logged.sort(key=lambda it: (it[0], it[1], not isinstance(it[2], Called)))
    ordered = [(float(place), it) for place, _, it in logged] + list(_said_in(notes, interpreter))
    return [it for _, it in sorted(ordered, key=lambda it: it[0])]


def _said_in(notes: BriefNotes | Notes, interpreter: Interpreter) -> Iterator[tuple[float, Happening]]:
    """Each comes after what the log has at its place."""
    said: list[tuple[float, Said]] = []
    for place, entry in enumerate(notes.story):
        match entry:
            case noted.Message() if kind := interpreter.kind_of(entry):
                text = f"/{entry.command} {entry.argument}".strip() if kind == "skill" else entry.text
                said.append((place + 0.5, Said(kind, text, entry.id, entry.at)))
            case noted.FirstReply():
                said.append((place + 0.5, Said("reply", entry.text)))
            case noted.LastReply():
                if said and said[-1][1].kind == "reply" and entry.text.startswith(said[-1][1].text):
                    # The first reply is stored cut short, and this is all of it.
                    said[-1] = said[-1][0], Said("reply", entry.text)
                else:
                    said.append((_place_of_reply(notes, place), Said("reply", entry.text)))
            case noted.LastAction() if not (notes.is_logged or _has_failed(entry, notes.story, place)):
                said.append((place + 0.5, Said("action", f"{entry.tool}: {entry.subject}".removesuffix(": "))))
            case noted.Compaction():
                said.append((place + 0.5, Said("compaction", "", entry.id, entry.at)))
    return iter(said)


def _has_failed(action: noted.LastAction, story: list[noted.Entry], place: int) -> bool:
    """The failure beside it then shows the same call."""
    beside = story[max(0, place - 2) : place + 2]
    return any(
        (isinstance(it, noted.FailedCommand) and it.command == action.subject)
        or (isinstance(it, Failure) and it.call.tool == action.tool and action.subject in it.call.input.values())
        for it in beside
    )


def _place_of_reply(notes: BriefNotes | Notes, place: int) -> float:
    """It entered the story only when a message or a failure followed, which is after the failed call was made."""
    following = next((it for it in notes.story[place + 1 : place + 3] if not isinstance(it, noted.LastAction)), None)
    return following.call.place - 0.25 if isinstance(following, Failure) and notes.is_logged else place + 0.5
