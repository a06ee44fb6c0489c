"""The period of a retro, where the command does not say."""

from collections.abc import Mapping
from contextlib import suppress

from harness_retro.core.errors import BadInputError, NoSessionsError
from harness_retro.core.period import local_day
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import is_ours, retros_of
from harness_retro.measures.metrics_file import MetricsFile, Scope
from harness_retro.retros.history import retros_before
from harness_retro.retros.uncovered import days_after, first_uncovered_day
from harness_retro.transcripts.folders import list_transcripts


def choose_period(plan: Plan, saved: Scope, before: str | None) -> tuple[Plan, str]:
    since, until = plan.params["since"], plan.params["until"]
    period = saved.period
    if period and "timezone" not in plan.chosen:
        plan = plan.with_params(timezone=period.timezone)
    plan = plan.with_params(project_id=plan.params["project_id"] or saved.project_id)
    if since:
        why = "as given"
    elif period:
        since, until, why = period.since, until or period.until, "the saved period"
    elif drafts := retros_before(retros_of(plan), before, plan.params["project"], plan.params["project_id"]).drafts:
        since, why = drafts[-1].name[:10], f"from the last retro, {drafts[-1].name}"
    else:
        since, why = _first_day(plan), "from the first record"
    if until and since > until:
        raise BadInputError(f"since {since} ({why}) is after until {until}; give an earlier since or a later until.")
    return plan.with_params(since=since, until=until), why


def uncovered_days(plan: Plan, others: Mapping[str, MetricsFile]) -> tuple[str, str] | None:
    """The first and the last of the days between the project's other retros and the settled period."""
    since = plan.params["since"]
    first = first_uncovered_day({name: it for name, it in others.items() if is_ours(plan, it.scope)}, since)
    notes = (it.name for it in retros_of(plan) if it.name not in others and it.name < plan.params["name"])
    if first is None and any(name.startswith(since) for name in notes):
        # The period starts at a dated note, and nothing before it was measured.
        with suppress(NoSessionsError):
            first = _first_day(plan)
    return (first, days_after(since, -1)) if first and first < since else None


def _first_day(plan: Plan) -> str:
    # Imported only now, because a rerun has its period on record.
    from harness_retro.transcripts.store.access import with_store
    from harness_retro.transcripts.store.history import History, no_sessions

    project, claude_dirs = plan.params["project"], plan.params["claude_dir"]
    files = list_transcripts(project, claude_dirs)
    placement = with_store(plan.path("store"), lambda store: History(store, project, claude_dirs, files).placement)
    if placement.first_record is None:
        raise no_sessions(project, None, claude_dirs, placement)
    return local_day(placement.first_record, plan.params["timezone"])
