"""The graph as doit tasks."""

import contextlib
import importlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from doit.exceptions import TaskFailed
from doit.task import Task
from msgspec import Struct

from harness_retro.core.console import say
from harness_retro.core.errors import INTERRUPTED, BadInputError, explain
from harness_retro.core.interrupts import stop_if_interrupted
from harness_retro.engine.graph import EVERYTHING, Graph
from harness_retro.engine.pipeline import StepSpec, function_named
from harness_retro.engine.plan import Plan
from harness_retro.engine.staleness import ContentChecker, Staleness, doit_name, input_files
from harness_retro.engine.targets import Target


class Stopped(TaskFailed):  # type: ignore[misc]
    """Returned from an action in place of an exception, for which doit would print a traceback."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class _NoRunYet:
    """An `uptodate` check that gives `doit info` its reason."""

    def __call__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "no project is named, and this harness has had no run"


def tasks(
    plan: Plan, checker: ContentChecker, typed_targets: Sequence[Target] = (), only: str | None = None
) -> Iterator[Task]:
    """A task for each step, or for one step with nothing before it."""
    graph = plan.graph
    writers = {plan.path(file): step for file, step in graph.producers.items()}
    for spec in graph.pipeline.steps.values():
        if only not in (None, spec.name):
            continue
        # doit puts the writer of each `file_dep` first. A pattern may match what a later step wrote last time,
        # which would make a cycle, so such a file is added only when the step is checked.
        earlier = (None, *graph.needs[spec.name])
        inputs = [path for path in input_files(plan, spec) if writers.get(path) in earlier]
        targets = [doit_name(plan.path(file)) for file in spec.outputs]
        # doit finds a target only by its exact spelling.
        targets += [target.typed for target in typed_targets if target.step == spec.name]
        task = Task(
            name=spec.name,
            doc=spec.doc,
            actions=[_action(plan, spec)],
            file_dep=list(map(doit_name, inputs)),
            targets=list(dict.fromkeys(targets)),
            task_dep=[] if only else graph.needs[spec.name],
            uptodate=[Staleness(plan, spec, checker)],
            clean=[_Cleaner(plan, spec)],
            # The real stderr, for progress.
            io={"capture": False},
            verbosity=2,
        )
        # doit keeps these in a set, which `doit info` would list in another order each time.
        task.file_dep = dict.fromkeys(map(doit_name, inputs)).keys()
        yield task
    if not only:
        yield _everything(graph)


def described_tasks(graph: Graph) -> Iterator[Task]:
    """For `doit list` and the like, which need no project."""
    for spec in graph.pipeline.steps.values():
        yield Task(
            name=spec.name,
            doc=spec.doc,
            actions=None,
            task_dep=graph.needs[spec.name],
            uptodate=[_NoRunYet()],
        )
    yield _everything(graph)


def _everything(graph: Graph) -> Task:
    doc = "Run every step: doit retro project=~/p since=2026-10-11"
    return Task(EVERYTHING, None, doc=doc, task_dep=list(graph.pipeline.steps))


def check_files(plan: Plan, steps: Iterable[str]) -> None:
    """Reads the files that people write, so that a broken one is named before any kept file changes."""
    pipeline = plan.graph.pipeline
    specs = [pipeline.steps[name] for name in steps]
    for file in dict.fromkeys(file for spec in specs for file in (*spec.outputs, *spec.inputs)):
        if check := pipeline.files[file].check:
            for path in plan.existing(file):
                function_named(check)(path)


def _action(plan: Plan, spec: StepSpec) -> Callable[[], str | Stopped]:
    def action() -> str | Stopped:
        try:
            stop_if_interrupted()
            _require_inputs(plan, spec)
            result: str = importlib.import_module(spec.module).run(plan.step(spec))
            for file in spec.clears:
                plan.path(file).unlink(missing_ok=True)
        except KeyboardInterrupt:
            return Stopped("Interrupted; the same command goes on from here.", INTERRUPTED)
        except Exception as error:
            # Otherwise an earlier run's files would pass for this run's.
            _remove_working_files(plan, spec)
            exit_code, message = explain(error)
            return Stopped(message, exit_code)
        return result

    return action


def _require_inputs(plan: Plan, spec: StepSpec) -> None:
    for file in spec.inputs:
        if plan.graph.is_required(file) and not plan.path(file).exists():
            producer = plan.graph.producers[file]
            raise BadInputError(f"{plan.path(file)} is missing; run the step '{producer}' first.")


class _Cleaner(Struct, frozen=True):
    plan: Plan
    spec: StepSpec

    def __call__(self, dryrun: bool) -> None:
        for path in _working_files(self.plan, self.spec):
            say(f"{'would remove' if dryrun else 'removing'} {path}")
        if not dryrun:
            _remove_working_files(self.plan, self.spec)

    def __repr__(self) -> str:
        """doit prints this without its first character."""
        return " remove working files"


def _working_files(plan: Plan, spec: StepSpec) -> list[str]:
    files = (file for file in (*spec.outputs, *spec.memo) if not plan.graph.pipeline.files[file].kept)
    return [str(path) for file in files if os.path.isfile(path := plan.path(file))]


def _remove_working_files(plan: Plan, spec: StepSpec) -> None:
    for path in _working_files(plan, spec):
        with contextlib.suppress(OSError):
            os.remove(path)
