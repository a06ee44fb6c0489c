"""The name of a retro, where the command does not say."""

import itertools
import re

from harness_retro.core import paths
from harness_retro.core.period import today
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import Saved, is_ours, retros_of, saved_as
from harness_retro.repos import git
from harness_retro.retros.everywhere import scopes_elsewhere
from harness_retro.retros.history import is_retro_name


def default_name(plan: Plan) -> tuple[str, str]:
    held = {path.parent.name for path in plan.existing("hold", any_value_of="name")}
    for name in sorted(held | {retro.name for retro in retros_of(plan)}, reverse=True):
        saved = saved_as(plan, name)
        if saved is None and not plan.with_params(name=name).path("draft").exists():
            continue
        if saved and not is_ours(plan, saved.scope):
            continue
        if saved and is_retro_name(name) and (why := _why_unfinished(plan.with_params(name=name), saved)):
            return name, why
        break
    date = today(plan.params["timezone"])
    name = free_name(plan, date)
    return name, "today's" if name == date else f"today's, with a suffix because {date} is taken"


def _why_unfinished(plan: Plan, saved: Saved) -> str | None:
    since = saved.since
    if since is None or plan.params["since"] not in (None, since):
        return None
    if saved.is_waiting:
        return "going on, as it was waiting for labels"
    if git.top_level(plan.params["harness"]) and not _is_merged(plan):
        return "going on, as it is not yet on the default branch"
    return None


def _is_merged(plan: Plan) -> bool:
    written = plan.path("draft") if plan.path("draft").exists() else plan.path("kept_metrics")
    return git.is_on_default_branch(plan.params["harness"], written)


def _is_free(plan: Plan, name: str) -> bool:
    """A name is taken by another project's retro, and by a merged one of another period."""
    saved = saved_as(plan, name)
    if saved is None:
        return _is_free_elsewhere(plan.with_params(name=name))
    is_another_period = plan.params["since"] not in (None, saved.since)
    return is_ours(plan, saved.scope) and not (is_another_period and _is_merged(plan.with_params(name=name)))


def _is_free_elsewhere(plan: Plan) -> bool:
    """On the branches and in the other worktrees. A copy of this very retro, such as its published one, is no rival."""
    scopes = scopes_elsewhere(plan.path("kept_metrics"), plan.path("hold"), plan.params["harness"])
    periods = [scope.period for scope in scopes if is_ours(plan, scope)]
    return not scopes or any(plan.params["since"] in (None, period and period.since) for period in periods)


def free_name(plan: Plan, wanted: str) -> str:
    """`wanted`, or the first name with a suffix that is free."""
    suffix = "-".join(re.findall(r"\w+", paths.file_name(plan.params["project"].path).lower()))[:40] or "project"
    numbered = (f"{wanted}-{suffix}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([wanted, f"{wanted}-{suffix}"], numbered) if _is_free(plan, name))
