"""Configures doit for a plan, and runs it for the command line and the demo."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence

from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain
from doit.task import Task
from msgspec import Struct

from harness_retro.core.errors import BUG
from harness_retro.core.files import Json
from harness_retro.engine.choice import choose_retro
from harness_retro.engine.graph import EVERYTHING, Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.staleness import ContentChecker
from harness_retro.engine.stamps import Stamps
from harness_retro.engine.targets import Target
from harness_retro.engine.tasks import described_tasks, tasks
from harness_retro.engine.workspace import taking_turns


class Dodo(Struct, frozen=True):
    """The two names that doit reads from a dodo.py."""

    config: Json
    task_creator: Callable[[], Iterator[Task]]


def dodo_for(plan: Plan, reporter: Reporter, typed_targets: Sequence[Target] = (), only: str | None = None) -> Dodo:
    checker, stamps = ContentChecker(), Stamps(None if plan.scratch else plan.path("stamps"), reporter.has_failed)
    # doit calls what it takes for a class, with no arguments.
    config = _config(stamps) | {"check_file_uptodate": lambda: checker, "reporter": reporter}
    return Dodo(config, lambda: tasks(plan, checker, typed_targets, only))


def dodo_without_a_project(graph: Graph) -> Dodo:
    return Dodo(_config(Stamps(None)), lambda: described_tasks(graph))


def _config(stamps: Stamps) -> Json:
    return {
        "backend": "json",
        "dep_file": os.devnull,
        "codec_cls": lambda: stamps,
        "default_tasks": [EVERYTHING],
        # For `doit -n`: our tasks cannot be pickled for a spawned process.
        "par_type": "thread",
    }


def run_retro(plan: Plan, target: str, command: str) -> int:
    """Chooses the retro, then runs a step and all that it needs. Returns the exit code."""
    with taking_turns(plan):
        plan, heading = choose_retro(plan)
        return execute(plan, [target], Reporter(plan, heading, command))


def execute(plan: Plan, targets: list[str], reporter: Reporter, only: str | None = None) -> int:
    dodo = dodo_for(plan, reporter, only=only)
    loader = ModuleTaskLoader({"DOIT_CONFIG": dodo.config, "task_pipeline": dodo.task_creator})
    try:
        # With no config files, doit leaves the caller's pyproject.toml unread.
        return BUG if DoitMain(loader, config_filenames=()).run(["run", *targets]) else 0
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else BUG


def typed_command() -> str:
    """This process's command, in a form that can be pasted into the same shell."""
    program, name = sys.argv[0], os.path.basename(sys.argv[0])
    if name == "__main__.py":
        return shlex.join(sys.orig_argv)
    # By their folders, because on Windows one of the two ends in `.exe`.
    is_on_path = os.path.dirname(shutil.which(name) or "") == os.path.dirname(program)
    return shlex.join([name if is_on_path else program, *sys.argv[1:]])
