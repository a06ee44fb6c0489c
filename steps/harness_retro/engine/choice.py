"""Settles which retro a run works on."""

from harness_retro.core.errors import BadInputError
from harness_retro.core.period import Period
from harness_retro.engine.plan import Plan
from harness_retro.engine.retro_name import default_name, free_name
from harness_retro.engine.retro_period import choose_period, uncovered_days
from harness_retro.engine.saved import is_ours, retros_of, saved_as
from harness_retro.engine.workspace import last_run
from harness_retro.measures.metrics_file import Scope, read_metrics
from harness_retro.retros.document import read_any_draft
from harness_retro.retros.history import is_retro_name
from harness_retro.retros.merge import is_edited


def require_project(plan: Plan, example: str) -> None:
    if plan.params["project"] is None:
        raise BadInputError(f"the parameter 'project' is missing; name the project's folder, as in `{example}`.")


def require_harness(plan: Plan) -> None:
    """For a command that would otherwise find nothing wrong in a mistyped folder."""
    if not plan.params["harness"].is_dir():
        raise BadInputError(f"the harness {plan.params['harness']} does not exist; name its folder in --harness.")


def choose_retro(plan: Plan) -> tuple[Plan, str]:
    """The plan with `name`, `since` and `until` settled, and the lines that say how."""
    name, why_name = (plan.params["name"], "as named") if plan.params["name"] else default_name(plan)
    plan = plan.with_params(name=name)
    saved = saved_as(plan, name)
    if saved and not is_ours(plan, saved.scope):
        raise saved.scope.wrong_project_error(saved.path, f"choose another name, such as {free_name(plan, name)}")
    # Read now, so that a broken one is named before anything is written.
    others = {it.name: read_metrics(it.metrics) for it in retros_of(plan) if it.metrics and it.name != name}
    plan, why_period = choose_period(plan, saved.scope if saved else Scope(), before=name)
    period = Period(plan.params["since"], plan.params["until"], plan.params["timezone"])
    if saved and (before := saved.scope.period) and before != period:
        why_period += f"; it was {before}"
    plan = _in_the_language_of_its_draft(plan)
    heading = f"Retro {name} of {plan.params['project'].path}: {why_name}\nPeriod {period}: {why_period}"
    if uncovered := uncovered_days(plan, others):
        first, last = uncovered
        days = first if first == last else f"the days from {first} to {last}"
        until = f" --until {period.until}" if period.until else ""
        heading += f"\nNo retro has measured {days}; to cover that, run with --name {name} --since {first}{until}"
    return plan, heading


def choose_drafted_retro(plan: Plan) -> Plan:
    """For a command that works on what a run wrote: the named retro, the project's, the last run's or the newest."""
    name = plan.params["name"] or (default_name(plan)[0] if plan.params["project"] else _last_name(plan))
    plan = plan.with_params(name=name)
    if plan.params["project"] and (saved := saved_as(plan, name)) and not is_ours(plan, saved.scope):
        raise saved.scope.wrong_project_error(saved.path, "name another retro")
    return _in_the_language_of_its_draft(plan, even_if_unedited=True)


def _last_name(plan: Plan) -> str:
    ran = last_run(plan).get("name")
    if ran and is_retro_name(ran.text) and saved_as(plan, ran.text):
        return ran.text
    if drafted := [retro.name for retro in retros_of(plan) if retro.draft and retro.metrics]:
        return drafted[-1]
    raise BadInputError(f"{plan.params['harness']} has no retro yet; run `harness-retro run` first.")


def _in_the_language_of_its_draft(plan: Plan, even_if_unedited: bool = False) -> Plan:
    """An edited draft keeps its headings, so by default its blocks keep their language too."""
    if "lang" in plan.chosen or not plan.path("draft").is_file():
        return plan
    draft = read_any_draft(plan.path("draft"))
    lang = (draft.stamp() or {}).get("lang")
    is_known = lang in plan.graph.pipeline.params["lang"].choices
    return plan.with_params(lang=lang) if is_known and (even_if_unedited or is_edited(draft)) else plan
