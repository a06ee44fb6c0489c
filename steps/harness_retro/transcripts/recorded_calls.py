"""The calls of whole sessions in the order in which they were made, for what has to follow a session's course."""

from collections.abc import Iterator

from msgspec import Struct

from harness_retro.core.period import Period, moment_of
from harness_retro.transcripts.copies import Originals
from harness_retro.transcripts.interpreting import ByHook, Interpreter, Refusal
from harness_retro.transcripts.log import Ending, LoggedCall, Wanted
from harness_retro.transcripts.logged_calls import calls_in
from harness_retro.transcripts.notes import Failure, FullCall, Message
from harness_retro.transcripts.sessions import SessionFiles, reaching
from harness_retro.transcripts.store.history import History
from harness_retro.transcripts.store.intake import Intake


class RecordedCall(Struct, gc=False):
    logged: LoggedCall
    # Who kept it from running, if anyone.
    refusal: Refusal | None = None
    # False for one that only comes before the session's own calls: it is a fork's copy, lies outside the period,
    # or stands for a skill that the owner typed.
    counts: bool = True
    # The skill or command that the session had last been given.
    last_skill: str = ""

    @property
    def call(self) -> FullCall:
        return self.logged.call

    @property
    def has_succeeded(self) -> bool:
        return self.logged.ending in (Ending.SUCCESS, Ending.HIDDEN_ERROR)

    @property
    def hook_message(self) -> str:
        return self.refusal.message if isinstance(self.refusal, ByHook) else ""


class RecordedSession(Struct):
    id: str
    # The folder in which it began.
    folder: str
    # With those of its subagents.
    calls: list[RecordedCall]
    # False if release 0.1.0 stored some of it, and kept only the calls that did not succeed.
    is_whole: bool = True


def recorded_sessions(history: History, interpreter: Interpreter, period: Period) -> Iterator[RecordedSession]:
    """Oldest first. Over all of them, each call of the period `counts` once."""
    seen = Originals[FullCall]()
    for files in sessions_reaching(history, period):
        session = recorded_session(history.intake, files, interpreter)
        for it in session.calls:
            it.counts = it.counts and seen.is_new(it.call) and it.call.at in period
        yield session


def sessions_reaching(history: History, period: Period) -> list[SessionFiles]:
    return reaching(moment_of(period.start), history.placement.sessions, history.intake.end_of)


def recorded_session(intake: Intake, files: SessionFiles, interpreter: Interpreter) -> RecordedSession:
    """With no regard to other sessions or to a period."""
    session = RecordedSession(files.id, next((head.cwd for head in files.heads if head.cwd), "/"), [])
    seen = Originals[FullCall]()
    for head in files.heads:
        if (notes := intake.brief_of(head)) is None:
            continue
        session.is_whole &= notes.is_logged
        failures = {(it.call.id, it.call.record): it for it in notes.story if type(it) is Failure}
        for logged in calls_in(notes, intake.log_of(head, Wanted(calls=True))):
            if seen.is_new(logged.call):
                failure = failures.get((logged.call.id, logged.call.record))
                session.calls.append(RecordedCall(logged, interpreter.refusal_in(failure) if failure else None))
        typed = (it for it in notes.story if type(it) is Message and it.command and interpreter.kind_of(it) == "skill")
        session.calls += (_as_a_call(it, session.folder) for it in typed)
    session.calls.sort(key=lambda it: it.call.at)
    skill = ""
    for it in session.calls:
        it.last_skill = skill
        skill = str(it.call.input.get("skill") or skill) if it.call.tool == "Skill" else skill
    return session


def _as_a_call(typed: Message, folder: str) -> RecordedCall:
    call = FullCall(typed.id, typed.at, folder, "Skill", {"skill": typed.command})
    return RecordedCall(LoggedCall(call, Ending.SUCCESS), counts=False)
