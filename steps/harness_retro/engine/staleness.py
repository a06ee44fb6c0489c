"""Decides whether a step must run, and says why.

doit's own checks trust mtimes, look at inputs only after the action, and never look inside a target. This one
digests the parameters, settings, code and inputs before the action, and the outputs after it.
"""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from doit.dependency import Dependency, FileChangedChecker, UptodateCalculator
from doit.task import Task
from xxhash import xxh3_128, xxh3_128_hexdigest

from harness_retro.core.code import PACKAGE, source_files, source_of
from harness_retro.core.errors import BadInputError
from harness_retro.core.system import changed_at, path_from
from harness_retro.core.text import inert
from harness_retro.engine.pipeline import StepSpec, function_named
from harness_retro.engine.plan import Plan

_NAMED_REASONS = 3
_ABSENT = "absent"


class ContentChecker(FileChangedChecker):  # type: ignore[misc]
    """Answers doit's questions about `file_dep` and `targets` from what `Staleness` has just seen. It opens no file."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self.missing_targets: set[str] = set()

    def exists(self, target: str) -> bool:
        return target not in self.missing_targets

    def info(self, dependency: str) -> str:
        return self.digests[dependency]

    def check_modified(self, _dependency: str, digest: str, saved: str) -> bool:
        return digest != saved

    def get_state(self, dependency: str, _saved: str | None) -> str:
        """doit asks after the action, and gets the digest from before it."""
        return self.digests[dependency]


class Staleness(UptodateCalculator):  # type: ignore[misc]
    """A doit `uptodate` check. It alone decides: doit's comparison of `file_dep` is made to agree with it."""

    def __init__(self, plan: Plan, spec: StepSpec, checker: ContentChecker) -> None:
        self._plan, self._spec, self._checker = plan, spec, checker
        self._before: dict[str, str] = {}
        self._reasons: list[str] = []

    def configure_task(self, task: Task) -> None:
        task.value_savers.append(lambda: {"digests": self._before | self._outputs()})

    def setup(self, dep_manager: Dependency, _tasks: object) -> None:
        self._state = dep_manager

    def __call__(self, task: Task, values: Mapping[str, dict[str, str]]) -> bool:
        inputs = {path: _file_digest(path) for path in input_files(self._plan, self._spec)}
        found, found_digests = self._found_inputs()
        self._before = self._params_and_settings() | _by_name("input", inputs) | found_digests | self._code()
        self._reasons = ["always runs"] if self._spec.always else self._changes(values.get("digests"))
        self._tell_doit(task, inputs | found)
        if not self._reasons:
            # As `doit reset-dep` does. doit goes by paths, and would rerun a step whose files have only moved.
            task.values = values
            self._state.save_success(task)
        return not self._reasons

    def __repr__(self) -> str:
        """The reasons. `doit info` prints this."""
        named, more = self._reasons[:_NAMED_REASONS], len(self._reasons) - _NAMED_REASONS
        return ", ".join([*named, f"and {more} more"] if more > 0 else named) or "asked to"

    def _tell_doit(self, task: Task, inputs: dict[Path, str]) -> None:
        """Earlier steps may have written inputs that were not there when the task was declared."""
        digests = {doit_name(path): digest for path, digest in inputs.items()}
        # A set that keeps the order of pipeline.yaml.
        task.file_dep = digests.keys()
        self._checker.digests |= digests
        plan = self._plan
        required = filter(plan.graph.is_required, self._spec.outputs if self._reasons else ())
        self._checker.missing_targets = {doit_name(plan.path(file)) for file in required if not plan.existing(file)}

    def _changes(self, saved: dict[str, str] | None) -> list[str]:
        if saved is None:
            return ["no earlier result"]
        now = self._before | self._outputs()
        changes = [
            f"{what} {'is new' if what not in saved else 'is gone' if what not in now else 'changed'}"
            for what in {**now, **saved}
            if now.get(what) != saved.get(what)
        ]
        if any(change.startswith("parameter ") for change in changes):
            # Paths hold parameters, so a file that came or went would only repeat that reason.
            changes = [change for change in changes if change.endswith(" changed") or change.startswith("code ")]
        return changes + [f"{file} is to be cleared" for file in self._spec.clears if self._plan.existing(file)]

    def _params_and_settings(self) -> dict[str, str]:
        plan, spec = self._plan, self._spec
        digests = {f"parameter {name}": _digest(repr(plan.params[name])) for name in spec.params}
        return digests | {f"rule {name}": _digest(json.dumps(plan.settings.get(name, object))) for name in spec.rules}

    def _code(self) -> dict[str, str]:
        spec = self._spec
        declaration = [spec.inputs, spec.outputs, [self._plan.graph.paths[file] for file in spec.files]]
        digests = dict(map(_code_digest, source_files(spec.module)))
        return digests | {"its declaration": _digest(json.dumps(declaration))}

    def _found_inputs(self) -> tuple[dict[Path, str], dict[str, str]]:
        """The digests of the files that `finds` lists, by path and by the name that a reason gives them.

        They are scripts, so it also counts where one lies and whether it may be run.
        """
        plan, spec = self._plan, self._spec
        try:
            files: list[Path] = function_named(spec.finds)(plan.step(spec)) if spec.finds else []
        except (BadInputError, OSError) as error:
            # The step will meet the same error, and explain it.
            return {}, {"a fault in its inputs": _digest(str(error))}
        digests = {path: _file_digest(path) for path in files}
        return digests, {
            f"input {path_from(plan.params['harness'], path)}": digest + "x" * os.access(path, os.X_OK)
            for path, digest in digests.items()
        }

    def _outputs(self) -> dict[str, str]:
        paths = (path for file in self._spec.outputs for path in self._plan.existing(file))
        return _by_name("output", {path: _file_digest(path) for path in paths})


def input_files(plan: Plan, spec: StepSpec) -> list[Path]:
    """What `in` names now: files that exist, and those that an earlier step must write. Never the step's own output."""
    paths: list[Path] = []
    for file in spec.inputs:
        paths += [plan.path(file)] if plan.graph.is_required(file) else plan.existing(file)
    own = {plan.path(file) for file in spec.outputs}
    return [path for path in dict.fromkeys(paths) if path not in own]


def doit_name(path: Path) -> str:
    """doit prints a path as it is, so bytes that are not UTF-8 and control characters are taken out first."""
    return inert(str(path).encode(errors="backslashreplace").decode())


def _by_name(role: str, files: dict[Path, str]) -> dict[str, str]:
    """By file name, which is what the user reads. Files of one name, such as two templates, share an entry."""
    digests: dict[str, str] = {}
    for path, digest in files.items():
        if digest != _ABSENT:
            key = f"{role} {path.name}"
            digests[key] = digests.get(key, "") + digest
    return digests


def _digest(text: str) -> str:
    return xxh3_128_hexdigest(text.encode(errors="backslashreplace"))


def _file_digest(path: Path) -> str:
    try:
        status = path.stat()
        return _content_digest(path, status.st_ino, status.st_size, changed_at(status))
    except FileNotFoundError:
        return _ABSENT
    except OSError as error:
        # The step will meet the same error, and explain it.
        return f"unreadable ({error.errno})"


@cache
def _content_digest(path: Path, *_version: int) -> str:
    """Cached, so that a file is read once for all the steps that use it."""
    with path.open("rb") as stream:
        digest = xxh3_128()
        while block := stream.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()


def _code_digest(path: Path) -> tuple[str, str]:
    # Not `relative_to`, which takes several times as long as the digest.
    return f"code {path.as_posix()[len(str(PACKAGE)) + 1 :]}", xxh3_128_hexdigest(source_of(path))
