"""`watchdog reset`: the owner has dealt with a session, or with the usage limit."""

from msgspec.structs import replace

from harness_retro.core.errors import BadInputError
from harness_retro.watchdog.decide import Decisions, decide
from harness_retro.watchdog.decision import Decision
from harness_retro.watchdog.ledger import Ledger
from harness_retro.watchdog.limits import limits_in_force
from harness_retro.watchdog.machine import Machine
from harness_retro.watchdog.policy import Policy
from harness_retro.watchdog.records import Backoff, CycleMemo
from harness_retro.watchdog.situation import stall_id


def reset(id_prefix: str, machine: Machine, ledger: Ledger, policy: Policy, now: float) -> str:
    """Returns the session's whole id."""
    decision = _only(id_prefix, _observed(machine, ledger, policy, now).per_session)
    seen = decision.seen
    decision.memo = replace(
        decision.memo,
        escalation="",
        reset_stall=stall_id(seen.beat, seen.run) if seen.beat else "",
        reset_run=seen.run.started_at if seen.run else 0,
    )
    machine.write_backoff(seen.session, Backoff())
    ledger.keep([decision])
    return seen.session


def lift_limit(machine: Machine, ledger: Ledger, policy: Policy, now: float) -> bool:
    """False if no limit held the sessions. It takes no session: the one that met the limit may have moved on."""
    cycle_memo = _observed(machine, ledger, policy, now).cycle_memo
    if not limits_in_force(cycle_memo, now):
        return False
    ledger.end_waits(now)
    ledger.keep([], replace(cycle_memo, limit_ends=0, family_limits={}, lifted_at=now))
    return True


def _observed(machine: Machine, ledger: Ledger, policy: Policy, now: float) -> Decisions:
    """Decides as in a grace period, which notes the sessions' states and starts nothing."""
    return decide(machine.look(), ledger.memos(), ledger.note(CycleMemo), now, policy, is_grace=True)


def _only(id_prefix: str, decisions: list[Decision]) -> Decision:
    found = [it for it in decisions if id_prefix and it.seen.session.startswith(id_prefix)]
    if len(found := [it for it in found if it.seen.session == id_prefix] or found) != 1:
        fault = f"{len(found)} sessions begin" if found else "no session begins"
        raise BadInputError(f"{fault} with '{id_prefix}'; `harness-retro watchdog status` lists them.")
    return found[0]
