"""Tells the user which steps ran and why, and ends the run with our exit code."""

import os
import sys

from doit.exceptions import BaseFail
from doit.reporter import ZeroReporter
from doit.task import Task

from harness_retro.core.console import say
from harness_retro.core.errors import BUG, LabelsMissingError, explain
from harness_retro.core.interrupts import stop_if_interrupted
from harness_retro.engine.plan import Plan
from harness_retro.engine.tasks import Stopped, check_files
from harness_retro.engine.workspace import remember_run


class Reporter(ZeroReporter):  # type: ignore[misc]
    """Lines start as doit's own do: `.` for a step that ran, `--` for one that is up to date."""

    def __init__(self, plan: Plan, heading: str | None, command: str, is_quiet: bool = False) -> None:
        super().__init__(sys.stdout, {})
        self._plan, self._heading, self._command, self._is_quiet = plan, heading, command, is_quiet
        self._steps = plan.graph.pipeline.steps
        self._last_step: str | None = None
        self._failure: tuple[int, str] | None = None

    def has_failed(self) -> bool:
        return self._failure is not None

    def initialize(self, tasks: dict[str, Task], selected_tasks: list[str]) -> None:
        needed = list(selected_tasks)
        for name in needed:
            needed += [other for other in tasks[name].task_dep if other not in needed]
        try:
            check_files(self._plan, [name for name in self._steps if name in needed])
            if self._heading:
                remember_run(self._plan)
                self._tell(f"{self._heading}\n")
        except Exception as error:
            self._failure = explain(error)
            # Unwinds to complete_run, which doit calls whatever happens.
            raise SystemExit from None

    def add_success(self, task: Task) -> None:
        if task.name in self._steps:
            self._line(".", task, f"{task.result} ({task.uptodate[0][0]!r})")

    def skip_uptodate(self, task: Task) -> None:
        self._line("--", task, "up to date")

    def skip_ignore(self, task: Task) -> None:
        self._line("!!", task, "ignored; `doit forget` undoes that")

    def add_failure(self, task: Task, fail: BaseFail) -> None:
        if isinstance(fail, Stopped):
            self._line(".", task, f"stopped ({task.uptodate[0][0]!r})")
        self._failure = self._failure or (getattr(fail, "exit_code", BUG), fail.get_msg().rstrip())

    def complete_run(self) -> None:
        if self._failure is None:
            stop_if_interrupted()
            self._name_the_result()
            return
        exit_code, message = self._failure
        if exit_code == LabelsMissingError.exit_code:
            message += f"\n\nThen go on with:\n  {self._command}"
        if self._last_step:
            self._tell("")
        say(message, sys.stderr)
        raise SystemExit(exit_code)

    def _name_the_result(self) -> None:
        outputs = self._steps[self._last_step].outputs if self._last_step else []
        shown = [file for file in outputs if self._plan.graph.pipeline.files[file].shown]
        for file in shown or outputs[:1]:
            for path in self._plan.existing(file):
                text = os.fsdecode(path.read_bytes()) if shown else f"{file.replace('_', ' ').capitalize()}: {path}"
                self._tell(f"\n{text}")

    def _line(self, mark: str, task: Task, text: str) -> None:
        if task.name in self._steps:
            self._last_step = task.name
            self._tell(f"{mark:<2} {task.name:<{max(map(len, self._steps))}}  {text}")

    def _tell(self, text: str) -> None:
        try:
            if not self._is_quiet:
                say(text)
        except OSError as error:
            # doit would answer it with a traceback.
            exit_code, message = explain(error)
            say(message, sys.stderr)
            raise SystemExit(exit_code) from None
