"""Looks for the project's sessions before a command writes anything, and says where some are if it has none."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from harness_retro.core.console import columns
from harness_retro.core.errors import NoSessionsError
from harness_retro.core.period import Period, local_day, moment_of
from harness_retro.core.project import Project
from harness_retro.core.text import counted, one_line, shell_word
from harness_retro.engine.graph import EVERYTHING
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import retros_of
from harness_retro.engine.workspace import had_the_last_run
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.folders import list_transcripts
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.sessions import reaching

_PROJECTS_LISTED = 10
# Gives the typed command with a project, which is quoted for the shell already.
CommandFor = Callable[[str], str]


def require_sessions(plan: Plan, steps: Iterable[str], command_for: CommandFor) -> None:
    """Raises what these steps would raise for want of sessions, while the harness is still untouched."""
    project = plan.params["project"]
    # A rerun has nothing to keep clean, and no time to spare.
    if had_the_last_run(plan) or not _need_sessions(plan, steps):
        return
    since, until = plan.params["since"], plan.params["until"]
    period = Period(since, until, plan.params["timezone"]) if since else None
    if since and until and since > until:
        # The choice of the period refuses that.
        return
    if not _has_begun_one(plan, period) and (error := _lack_of_sessions(plan, period, command_for)):
        raise error
    if "project" not in plan.chosen and Path.home().resolve().is_relative_to(project.path):
        others = _projects_to_choose(plan, command_for)
        raise NoSessionsError("\n".join([f"{project.path} holds all your projects, so name one.", *others]))


def has_sessions(plan: Plan) -> bool:
    """On disk, at any time."""
    return _has_begun_one(plan, None)


def _need_sessions(plan: Plan, steps: Iterable[str]) -> bool:
    """For their events, or to take the period from the first record."""
    needed = list(steps)
    for step in needed:
        needed += [other for other in plan.graph.needs.get(step, ()) if other not in needed]
    takes_events = EVERYTHING in needed or plan.graph.producers["events"] in needed
    return takes_events or not (plan.params["since"] or retros_of(plan))


def _has_begun_one(plan: Plan, period: Period | None) -> bool:
    """The quick answer. As a rule it reads the first lines of one file."""
    project = _project_of(plan)
    for file in sorted(list_transcripts(project, plan.params["claude_dir"]), key=lambda it: -it.mtime_ns):
        with suppress(OSError):
            head = reader().read_head(file)
            is_ours = head.cwd and not head.is_subagent and project.holds(head.cwd)
            if is_ours and head.starts and (period is None or datetime.fromisoformat(head.starts) in period):
                return True
    return False


def _lack_of_sessions(plan: Plan, period: Period | None, command_for: CommandFor) -> NoSessionsError | None:
    """The full answer: the store may have sessions, and one that began earlier may reach into the period."""
    # Imported only now, because most runs have the quick answer.
    from harness_retro.transcripts.store.access import with_store
    from harness_retro.transcripts.store.database import Store
    from harness_retro.transcripts.store.history import History, no_sessions

    project, claude_dirs = _project_of(plan), plan.params["claude_dir"]

    def look(store: Store) -> History | None:
        history = History(store, project, claude_dirs, list_transcripts(project, claude_dirs))
        first = history.placement.first_record
        if first is None or period is None:
            return None if first else history
        if first >= moment_of(period.end):
            return history
        history.take_in(plan.settings.secret_patterns, plan.settings.get("store.workers", int))
        return None if reaching(moment_of(period.start), history.placement.sessions, history.intake.end_of) else history

    if (empty := with_store(plan.path("store"), look)) is None:
        return None
    error = no_sessions(project, period, claude_dirs, empty.placement)
    # A named project may be mistyped, so the error's nearest names serve it better than the latest.
    if "project" in plan.chosen or empty.placement.sessions or empty.placement.unreadable:
        return error
    others = _projects_to_choose(plan, command_for)
    return NoSessionsError("\n".join([str(error).splitlines()[0], *others])) if others else error


def _projects_to_choose(plan: Plan, command_for: CommandFor) -> list[str]:
    from harness_retro.lookup.recent import recent_projects
    from harness_retro.transcripts.store.access import with_store

    if not (found := with_store(plan.path("store"), lambda store: recent_projects(store, plan.params["claude_dir"]))):
        return []
    redact, zone = Redactor(plan.settings.secret_patterns), plan.params["timezone"]
    rows = [
        (f"{it.sessions:,}", local_day(it.last_record, zone), one_line(redact(it.project)))
        for it in found[:_PROJECTS_LISTED]
    ]
    lines = ["", "These projects have sessions:", columns([("  Sessions", "Last day", "Project"), *rows])]
    if more := len(found) - len(rows):
        lines.append(f"  … and {counted(more, 'older one')}, which `harness-retro projects` lists")
    return [*lines, "", "Go to one of them, or name it:", f"  {command_for(shell_word(redact(found[0].project)))}"]


def _project_of(plan: Plan) -> Project:
    project: Project = plan.params["project"]
    return project.with_also(plan.params["also"])
