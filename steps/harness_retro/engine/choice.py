"""Chooses the retro that a run works on, and its period, where the command does not say."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from harness_retro.core import git, paths
from harness_retro.core.errors import BadInputError, NewerFormatError
from harness_retro.core.files import Json
from harness_retro.core.period import Period, is_timezone, local_day, today
from harness_retro.engine.plan import Plan
from harness_retro.retros import kept
from harness_retro.retros.document import read_any_draft
from harness_retro.retros.history import Retro, is_retro_name, list_retros, previous_retros
from harness_retro.retros.hold import read_hold
from harness_retro.retros.merge import is_edited
from harness_retro.transcripts.folders import list_transcripts
from harness_retro.transcripts.sessions import no_sessions, place


@dataclass(frozen=True)
class _Saved:
    """The project and period on record for one retro name."""

    path: Path
    document: Json
    is_waiting: bool = False


def require_project(plan: Plan, example: str) -> None:
    if plan.params["project"] is None:
        raise BadInputError(f"the parameter 'project' is missing; name the project's folder, as in `{example}`.")


def choose_retro(plan: Plan) -> tuple[Plan, str]:
    """The plan with `name`, `since` and `until` settled, and two lines that say how."""
    name, why_name = (plan.params["name"], "as named") if plan.params["name"] else _default_name(plan)
    plan = plan.with_params(name=name)
    saved = _saved(plan, name)
    if saved and not _is_ours(plan, saved.document):
        raise kept.another_project(saved.path, saved.document, f"choose another name, such as {_free_name(plan, name)}")
    for other in _retros(plan):
        # Read now, so that a broken one is named before anything is written.
        if other.metrics and other.name != name:
            kept.read_metrics(other.metrics)
    plan, why_period = choose_period(plan, saved.document if saved else None, before=name)
    period = Period(plan.params["since"], plan.params["until"], plan.params["timezone"])
    if saved and (before := _saved_period(saved.document)) and before != period:
        why_period += f"; it was {before}"
    plan = _in_the_language_of_its_draft(plan)
    heading = f"Retro {name} of {plan.params['project'].path}: {why_name}\nPeriod {period}: {why_period}"
    return plan, heading


def choose_period(plan: Plan, saved: Json | None, before: str | None) -> tuple[Plan, str]:
    since, until = plan.params["since"], plan.params["until"]
    period = _saved_period(saved)
    if period and "timezone" not in plan.chosen:
        plan = plan.with_params(timezone=period.timezone)
    plan = plan.with_params(project_id=plan.params["project_id"] or kept.lookup(saved, "project_id"))
    if since:
        why = "as given"
    elif period:
        since, until, why = period.since, until or period.until, "the saved period"
    elif drafts := previous_retros(_retros(plan), before, plan.params["project"], plan.params["project_id"]).drafts:
        since, why = drafts[-1].name[:10], f"from the last retro, {drafts[-1].name}"
    else:
        since, why = _first_day(plan), "from the first record"
    if until and since > until:
        raise BadInputError(f"since {since} ({why}) is after until {until}; give an earlier since or a later until.")
    return plan.with_params(since=since, until=until), why


def _saved_period(saved: Json | None) -> Period | None:
    since, until, timezone = (kept.lookup(saved, f"period.{key}") for key in ("since", "until", "timezone"))
    return Period(since, until, timezone if is_timezone(str(timezone)) else "UTC") if since else None


def _in_the_language_of_its_draft(plan: Plan) -> Plan:
    """An edited draft keeps its headings, so by default its blocks keep their language too."""
    if "lang" in plan.chosen or not plan.path("draft").is_file():
        return plan
    draft = read_any_draft(plan.path("draft"))
    lang = (draft.stamp() or {}).get("lang")
    return (
        plan.with_params(lang=lang) if lang in plan.graph.pipeline.params["lang"].choices and is_edited(draft) else plan
    )


def _retros(plan: Plan) -> list[Retro]:
    return list_retros(plan.existing("all_drafts"), plan.existing("all_metrics"))


def _is_ours(plan: Plan, document: Json) -> bool:
    return kept.is_about(document, plan.params["project"], plan.params["project_id"])


def _saved(plan: Plan, name: str) -> _Saved | None:
    plan = plan.with_params(name=name)
    if hold := read_hold(plan.path("hold")):
        return _Saved(plan.path("hold"), hold.retro, is_waiting=True)
    if not (path := plan.path("kept_metrics")).exists():
        return None
    try:
        return _Saved(path, kept.read_metrics(path))
    except BadInputError as error:
        # A damaged kept file is written anew if its working copy still tells whose it is.
        if isinstance(error, NewerFormatError) or not plan.path("metrics").exists():
            raise
        return _Saved(path, kept.read_metrics(plan.path("metrics")))


def _default_name(plan: Plan) -> tuple[str, str]:
    held = {path.parent.name for path in plan.existing("hold", any_value_of="name")}
    for name in sorted(held | {retro.name for retro in _retros(plan)}, reverse=True):
        saved = _saved(plan, name)
        if saved is None and not plan.with_params(name=name).path("draft").exists():
            continue
        if saved and not _is_ours(plan, saved.document):
            continue
        if saved and is_retro_name(name) and (why := _why_unfinished(plan.with_params(name=name), saved)):
            return name, why
        break
    date = today(plan.params["timezone"])
    name = _free_name(plan, date)
    return name, "today's" if name == date else f"today's, with a suffix because {date} is taken"


def _why_unfinished(plan: Plan, saved: _Saved) -> str | None:
    since = kept.lookup(saved.document, "period.since")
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
    saved = _saved(plan, name)
    if saved is None:
        return True
    is_another_period = plan.params["since"] not in (None, kept.lookup(saved.document, "period.since"))
    return _is_ours(plan, saved.document) and not (is_another_period and _is_merged(plan.with_params(name=name)))


def _free_name(plan: Plan, wanted: str) -> str:
    """`wanted`, or the first name with a suffix that is free."""
    suffix = "-".join(re.findall(r"\w+", paths.file_name(plan.params["project"].path).lower()))[:40] or "project"
    numbered = (f"{wanted}-{suffix}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([wanted, f"{wanted}-{suffix}"], numbered) if _is_free(plan, name))


def _first_day(plan: Plan) -> str:
    project, claude_dirs = plan.params["project"], plan.params["claude_dir"]
    placement = place(list_transcripts(project, claude_dirs), project)
    if placement.first_record is None:
        raise no_sessions(project, None, claude_dirs, placement)
    return local_day(placement.first_record, plan.params["timezone"])
