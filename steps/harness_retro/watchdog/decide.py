"""Turns what is seen of the sessions into decisions. It does no input or output, so a week can be simulated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from harness_retro.watchdog.clock import Clock
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.limits import with_limits_met
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.records import Beat, CycleMemo, Life, Seen, SessionMemo
from harness_retro.watchdog.situation import Situation, State, situation_of, stall_id
from harness_retro.watchdog.stall import StallHandler


@dataclass(frozen=True)
class Decisions:
    cycle_memo: CycleMemo
    # The session that has waited longest comes first.
    per_session: list[Decision]


def decide(
    sessions: Sequence[Seen],
    memos: Mapping[str, SessionMemo],
    cycle_memo: CycleMemo,
    now: float,
    policy: Policy,
    is_grace: bool,
) -> Decisions:
    cycle_memo = with_limits_met(cycle_memo, sessions, now)
    clock = Clock(now, cycle_memo.woke_at, policy.stall_after)
    decisions = [_observed(seen, memos.get(seen.session, SessionMemo()), clock) for seen in sessions]
    decisions.sort(key=lambda it: (it.situation.since, it.seen.session))
    for decision in decisions:
        if decision.memo.escalation:
            decision.next = f"escalated: {decision.memo.escalation}"
        if decision.situation.is_stalled and is_grace:
            decision.next = "grace period"
        elif decision.situation.is_stalled and decision.seen.beat:
            StallHandler(decision, decision.seen.beat, clock, cycle_memo, policy).decide()
    for decision in [it for it in decisions if it.start][policy.max_redelegations_per_cycle :]:
        decision.start, decision.next = None, "deferred to a later cycle"
        decision.add_event("deferred", f"{decision.situation.why}; this cycle's redelegations are used up")
    return Decisions(cycle_memo, decisions)


def _observed(seen: Seen, memo: SessionMemo, clock: Clock) -> Decision:
    situation = situation_of(seen, seen.beat, memo.alive_at, clock) if seen.beat else Situation(State.DAMAGED, 0)
    decision = Decision(seen, memo, situation, clock.now, "nothing" if seen.beat else f"nothing: {seen.faults[0]}")
    for fault in seen.faults:
        if fault not in memo.faults:
            decision.add_event("error", fault)
    is_at_work = seen.life is Life.ALIVE and situation.state in (State.WORKING, State.SILENT)
    decision.memo = replace(memo, faults=seen.faults, alive_at=clock.now if is_at_work else memo.alive_at)
    if seen.run and seen.run.started_at != memo.run_at:
        decision.note_start(seen.run)
    if seen.beat and memo.stall and (stall_id(seen.beat, seen.run) != memo.stall or situation.state is State.LEFT):
        decision.memo, decision.wait_ended_at = replace(decision.memo, stall="", told=frozenset()), situation.since
    if seen.beat and memo.escalation:
        escalated_at = min(memo.escalated_at, clock.now)
        is_over = situation.state is State.LEFT or _has_gone_on(seen.beat, escalated_at, clock)
        escalation = "" if is_over else memo.escalation
        decision.memo = replace(decision.memo, escalation=escalation, escalated_at=escalated_at)
    return decision


def _has_gone_on(beat: Beat, escalated_at: float, clock: Clock) -> bool:
    """Only the owner starts an escalated session, so later work shows that they have dealt with it."""
    # A subagent may work on after the failure.
    if clock.is_ahead(beat.at) or (beat.failure and beat.failure.at <= escalated_at):
        return False
    # Only an account that is signed in can meet its limit.
    is_under_way = beat.turn == "working" or (beat.failure is not None and beat.failure.kind == "limit")
    return beat.worked_at > escalated_at or (is_under_way and beat.at > escalated_at)
