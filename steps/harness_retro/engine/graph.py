"""The graph that follows from the steps' inputs and outputs, and the checks on it."""

import graphlib
from collections.abc import Iterable
from pathlib import Path
from string import Formatter

from msgspec import Struct

from harness_retro.core.code import PACKAGE
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import suggest
from harness_retro.engine.pipeline import Pipeline, StepSpec, default_source, read_pipeline

# The target that stands for every step.
EVERYTHING = "retro"


class Graph(Struct, frozen=True):
    pipeline: Pipeline
    # File -> its path, with the folders written out.
    paths: dict[str, str]
    # Step -> the steps that produce what it needs, in the order of pipeline.yaml.
    needs: dict[str, list[str]]
    # File -> the step that produces it.
    producers: dict[str, str]

    def is_required(self, file: str) -> bool:
        """Whether a step that has run must have left it."""
        return file in self.producers and not self.pipeline.files[file].optional


def load_graph(source: Path | None = None) -> Graph:
    pipeline = read_pipeline(source or default_source())
    try:
        return _checked(pipeline)
    except BadInputError as fault:
        raise BadInputError(f"{pipeline.source}: {fault}") from None


def _checked(pipeline: Pipeline) -> Graph:
    for step in pipeline.steps.values():
        _check_names(step, pipeline)
    paths = {name: _written_out(file.path, f"file '{name}'", pipeline) for name, file in pipeline.files.items()}
    producers = _producers(pipeline, paths)
    needs = {name: _needs(step, pipeline, producers) for name, step in pipeline.steps.items()}
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as cycle:
        steps = " -> ".join(cycle.args[1])
        raise BadInputError(f"the steps form a cycle, {steps}; remove one of those inputs.") from None
    for step in pipeline.steps.values():
        if not (module := PACKAGE / "steps" / f"{step.name}.py").is_file():
            raise BadInputError(f"step '{step.name}' has no module; create {module} with run(step).")
    return Graph(pipeline, paths, needs, producers)


def _check_names(step: StepSpec, pipeline: Pipeline) -> None:
    for file in (*step.inputs, *step.after):
        if str(file) not in pipeline.files:
            raise BadInputError(
                f"step '{step.name}' needs '{file}', which nothing produces; {suggest(str(file), pipeline.files)}"
            )
    uses: list[tuple[str, list[str], Iterable[str]]] = [
        ("file", step.files, pipeline.files),
        ("parameter", step.params, pipeline.params),
        ("rule", step.rules, pipeline.rules),
    ]
    for kind, names, known in uses:
        for name in map(str, names):
            if name not in known:
                raise BadInputError(f"step '{step.name}' names the unknown {kind} '{name}'; {suggest(name, known)}")


def _written_out(template: str, owner: str, pipeline: Pipeline, inside: tuple[str, ...] = ()) -> str:
    """The path with each `{folder}` replaced. `inside` are the folders being replaced, which stops a loop."""
    if not template:
        raise BadInputError(f"{owner} has no path; give it one.")
    parts = []
    for literal, name, _, _ in Formatter().parse(template):
        parts.append(literal)
        if name in pipeline.folders and name not in inside:
            parts.append(_written_out(pipeline.folders[name], f"folder '{name}'", pipeline, (*inside, name)))
        elif name in pipeline.params or name in ("package", "home"):
            parts.append(f"{{{name}}}")
        elif name is not None:
            raise BadInputError(f"{owner} uses {{{name}}}, which is no parameter or other folder; declare it.")
    return "".join(parts)


def _producers(pipeline: Pipeline, paths: dict[str, str]) -> dict[str, str]:
    producers, by_path = {}, dict[str, str]()
    for step in pipeline.steps.values():
        for file in step.outputs:
            # By path, so that two names for one file do not hide it.
            if first := by_path.get(paths[file]):
                raise BadInputError(f"both '{first}' and '{step.name}' produce '{file}'; leave it to one step.")
            producers[file] = by_path[paths[file]] = step.name
    return producers


def _needs(step: StepSpec, pipeline: Pipeline, producers: dict[str, str]) -> list[str]:
    wanted = (*step.inputs, *step.after)
    for file in wanted:
        if file not in producers and not pipeline.files[file].given:
            raise BadInputError(
                f"step '{step.name}' needs '{file}', which nothing produces; "
                "make it a step's output or mark it as given."
            )
    return [name for name in pipeline.steps if name in {producers.get(file) for file in wanted}]
