"""Works out a session's state from what is seen of it, with no input or output."""

from dataclasses import dataclass, replace
from enum import StrEnum

from harness_retro.watchdog.clock import Clock
from harness_retro.watchdog.failures import in_plain_words
from harness_retro.watchdog.limits import limit_name
from harness_retro.watchdog.records import Beat, Failure, Life, Run, Seen


class State(StrEnum):
    FAILED = "failed"
    DEAD = "dead"
    SILENT = "silent"
    DAMAGED = "damaged"
    WAITING = "waiting"
    WORKING = "working"
    FINISHED = "finished"
    LEFT = "left"


@dataclass(frozen=True)
class Situation:
    state: State
    # The last sign of life; for failed or dead work, when it failed or exited.
    since: float
    why: str = ""
    failure: Failure | None = None
    needs_owner: bool = False
    # The dispatch command ended with an exit code other than 0, or by a signal.
    is_bad_exit: bool = False
    # It is a background session whose process crashed, which the client's supervisor starts again.
    is_supervised: bool = False

    @property
    def is_stalled(self) -> bool:
        return self.state in (State.SILENT, State.FAILED, State.DEAD)


def stall_id(beat: Beat, run: Run | None) -> str:
    """Tells one stall of a session from the next: it stays the same for as long as nothing happens there."""
    return f"{beat.failure.at if beat.failure else beat.at} {run.started_at if run else 0}"


def is_latest(run: Run, beat: Beat) -> bool:
    """Whether the run was the last to work in the session, with no owner resuming it by hand afterwards."""
    return run.beat_at == beat.at or not run.ended_at or run.ended_at >= beat.at


def situation_of(seen: Seen, beat: Beat, alive_at: float, clock: Clock) -> Situation:
    situation = _of_its_turn(seen, beat, alive_at, clock)
    # Once redelegated, it runs outside the supervisor.
    is_background = seen.is_background and not (seen.run and seen.run.beat_at == beat.at)
    if not (is_background and situation.is_stalled and seen.life is Life.GONE):
        return situation
    if seen.was_stopped:
        return Situation(State.LEFT, beat.ended_at or beat.at, "stopped in the background")
    return replace(situation, is_supervised=not beat.ended_at)


def _of_its_turn(seen: Seen, beat: Beat, alive_at: float, clock: Clock) -> Situation:
    run = seen.run if seen.run and is_latest(seen.run, beat) else None
    # Until a new run beats, the heartbeat is its predecessor's and says nothing about it.
    if run and run.beat_at == beat.at:
        if run.exit_code == 0 and seen.life is Life.GONE:
            return _without_heartbeat(run, clock)
        since = run.started_at
    elif at_rest := _at_rest(seen, beat, run):
        return at_rest
    else:
        since = beat.at
    if seen.life is Life.GONE:
        return _ended(run, beat, max(since, alive_at, beat.ended_at))
    if not clock.is_long_ago(since):
        return Situation(State.WORKING, since)
    process = "is alive" if seen.life is Life.ALIVE else "cannot be checked"
    return Situation(State.SILENT, since, f"no sign of life, and its process {process}")


def _at_rest(seen: Seen, beat: Beat, run: Run | None) -> Situation | None:
    """None if the session is in the middle of its work."""
    if beat.has_left:
        return Situation(State.LEFT, beat.ended_at)
    if failure := beat.failure:
        is_fatal = failure.kind == "fatal"
        why = limit_name(failure.family) if failure.kind == "limit" else in_plain_words(failure.error, is_fatal)
        return Situation(State.FAILED, failure.at, why, failure, needs_owner=is_fatal)
    if beat.turn == "finished" and not beat.asker:
        return _after_its_turn(seen, beat, run)
    # A resumed client is idle too, until its prompt is submitted.
    is_idle = beat.turn == "idle" and not (run and run.worked_at == beat.worked_at)
    if beat.asker or seen.was_interrupted or is_idle:
        if seen.life is Life.GONE:
            return Situation(State.LEFT, beat.at)
        return Situation(State.WAITING, beat.at, "it has asked you something" if beat.asker else "")
    return None


def _after_its_turn(seen: Seen, beat: Beat, run: Run | None) -> Situation | None:
    """None if the turn ended only to wait for background work, and that is still to be done."""
    # A finished turn often leaves a server running, so an orderly end with only commands left is no accident.
    if not beat.awaits or (run and run.exit_code == 0) or (beat.awaits == "commands" and beat.ended_at):
        return Situation(State.FINISHED, beat.at)
    if beat.awaits == "commands" and seen.life is not Life.GONE:
        return Situation(State.WAITING, beat.at, "a background command or a schedule may wake it")
    return None


def _without_heartbeat(run: Run, clock: Clock) -> Situation:
    """The command exited 0 and never beat. It may have queued the work or run it without hooks, so no restart."""
    if not clock.is_long_ago(run.started_at):
        return Situation(State.WORKING, run.started_at)
    why = "the dispatch command ended well, but no heartbeat followed"
    return Situation(State.DEAD, run.ended_at, why, needs_owner=True)


def _ended(run: Run | None, beat: Beat, last_alive: float) -> Situation:
    if run and run.fault:
        return Situation(State.FAILED, run.ended_at, run.fault)
    if run and run.exit_code:
        how = f"by signal {-run.exit_code}" if run.exit_code < 0 else f"with exit code {run.exit_code}"
        return Situation(State.DEAD, run.ended_at, f"the dispatch command ended {how}", is_bad_exit=True)
    ended_at = max(last_alive, run.ended_at if run else 0)
    when = "while it waited for background work" if beat.awaits else "in the middle of a turn"
    return Situation(State.DEAD, ended_at, f"its process ended {when}")
