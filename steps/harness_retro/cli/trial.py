"""`harness-retro try`. Python keeps that word for itself, so the module cannot have it."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import emit, say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import long_json_bytes
from harness_retro.core.period import Period
from harness_retro.engine.choice import require_harness
from harness_retro.engine.default_project import CARRIED_OVER, like_the_last_run, with_project
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import retros_of
from harness_retro.engine.workspace import had_the_last_run
from harness_retro.redaction.redactor import Redactor
from harness_retro.retros.history import retros_before
from harness_retro.transcripts.folders import list_transcripts
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.history import History, no_sessions

# The rest is imported when the command runs, so that the others start no slower.
if TYPE_CHECKING:
    from harness_retro.trial.sifting import Sifter
    from harness_retro.trial.trying import Sift

_EXAMPLES = ["try", "try ~/p --since 2026-10-11", "try --base main --json"]


def register(commands: Commands, graph: Graph) -> None:
    purpose = "show which past calls a change to hooks, checks or permission rules would have stopped or let through"
    parser = add_command(commands, "try", purpose, _EXAMPLES, try_change)
    add_params(parser, graph, "project")
    parser.add_argument(
        "--since", metavar="DATE", help="first day, YYYY-MM-DD; by default that of the last retro's period"
    )
    parser.add_argument("--base", metavar="REF", default="HEAD", help="the commit to compare with; by default HEAD")
    parser.add_argument("--json", action="store_true", help="print every call that changes, as JSON")
    add_params(parser, graph, "until", "also", "claude_dir", "harness")


def try_change(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.hooks.replay.inputs import setup_of
    from harness_retro.lookup.projects import ALL_TIME
    from harness_retro.trial.trying import Trial, run_trial
    from harness_retro.trial.wording import Wording

    plan = plan_from(arguments, graph)
    require_harness(plan)
    plan, why_period = _with_period(_with_project(plan))
    project, since, until = (
        plan.params["project"].with_also(plan.params["also"]),
        plan.params["since"],
        plan.params["until"],
    )
    period = Period(since or ALL_TIME.since, until, plan.params["timezone"])
    now = setup_of(plan.params["harness"], project.path, plan.params["claude_dir"], plan.settings)
    trial = Trial(project, since, until, arguments.base, now, Redactor(plan.settings.secret_patterns))
    days = f"from {since}" * bool(since) + f" until {until}" * bool(until)
    report = run_trial(
        trial, lambda use: _with_sessions(plan, period, f"{days.strip() or 'of all time'}{why_period}", use)
    )
    if arguments.json:
        emit(long_json_bytes(msgspec.to_builtins(report)))
    else:
        with_subcommands = plan.settings.get("findings.calls.with_subcommands", list[str])
        say("\n".join(Wording(report, with_subcommands, now.checks).lines()))
    return 0


def _with_project(plan: Plan) -> Plan:
    """A trial of the last run's project is about the same sessions as that run, even if the project is named."""
    plan = with_project(plan, Path.cwd())
    if not had_the_last_run(plan):
        return plan
    period = () if "since" in plan.chosen else ("since", "until")
    return like_the_last_run(plan, [*CARRIED_OVER, "timezone", "project_id", *period])


def _with_period(plan: Plan) -> tuple[Plan, str]:
    since, until, why = (
        plan.params["since"],
        plan.params["until"],
        "" if "since" in plan.chosen else ", as in the last retro",
    )
    if since is None:
        retros = retros_before(retros_of(plan), None, plan.params["project"], plan.params["project_id"])
        last = next((it.scope.period for it in reversed(retros.metrics.values()) if it.scope.period), None)
        since, until, why = (last.since, until or last.until, why) if last else (None, until, "")
    if since and until and until < since:
        raise BadInputError(f"--until {until} is before the first day, {since}{why}; give an earlier --since.")
    return plan.with_params(since=since, until=until), why


def _with_sessions(plan: Plan, period: Period, days: str, use: "Sift") -> "Sifter":
    from harness_retro.transcripts.recorded_calls import recorded_sessions, sessions_reaching

    project, claude_dirs = plan.params["project"].with_also(plan.params["also"]), plan.params["claude_dir"]
    say(f"Trying it on the calls of {project.path} {days}.", sys.stderr)

    def read(store: Store) -> "Sifter":
        history = History(store, project, claude_dirs, list_transcripts(project, claude_dirs))
        history.take_in(plan.settings.secret_patterns, plan.settings.get("store.workers", int), is_a_retro=False)
        if not sessions_reaching(history, period):
            raise no_sessions(project, period if plan.params["since"] else None, claude_dirs, history.placement)
        for path, reason in history.placement.unreadable.items():
            warn(f"could not read {path}: {reason}; going on without it.")
        return use(recorded_sessions(history, reader().interpreter(plan.settings), period))

    return with_store(plan.path("store"), read)
