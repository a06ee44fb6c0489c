"""The graph with its parameters and settings decided: everything that a run needs to know."""

import glob
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core.code import PACKAGE
from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings
from harness_retro.core.step import Step
from harness_retro.core.text import suggest
from harness_retro.engine import parameters
from harness_retro.engine.graph import Graph
from harness_retro.engine.pipeline import StepSpec
from harness_retro.engine.settings import Given, apply_file, home, user_settings
from harness_retro.repos import git


class Plan(Struct, frozen=True):
    graph: Graph
    params: dict[str, Any]
    settings: Settings
    # What outlives one checkout is kept here.
    home: Path
    # The parameters that a person set, on the command line or in a settings file.
    chosen: frozenset[str] = frozenset()
    # A temporary folder for the working files, when a command must leave nothing in the harness.
    scratch: Path | None = None

    def with_params(self, **params: Any) -> "Plan":
        return replace(self, params=self.params | params)

    def path(self, file: str) -> Path:
        template = self.graph.paths[file]
        if self.scratch and self.graph.pipeline.files[file].path.startswith("{work}"):
            return self.scratch / Path(template).name
        return Path(template.format(package=PACKAGE, home=self.home, **self.params))

    def is_pattern(self, file: str) -> bool:
        return "*" in self.graph.paths[file]

    def existing(self, file: str, any_value_of: str | None = None) -> list[Path]:
        """The files that are there now. A parameter may be left open, to find the files of all retros."""
        if not any_value_of and not self.is_pattern(file):
            return [path] if os.path.exists(path := self.path(file)) else []
        values = {
            name: glob.escape(str(value))
            for name, value in (self.params | {"package": PACKAGE, "home": self.home}).items()
        }
        pattern = self.graph.paths[file].format(**values | ({any_value_of: "*"} if any_value_of else {}))
        return sorted(Path(path) for path in glob.glob(pattern) if os.path.isfile(path))

    def step(self, spec: StepSpec) -> Step:
        return Step(
            paths={file: self.path(file) for file in spec.files if not self.is_pattern(file)},
            matches={file: self.existing(file) for file in spec.files if self.is_pattern(file)},
            params={name: self.params[name] for name in spec.params},
            settings=Settings({name: self.settings.tree[name] for name in spec.rules}),
        )


def check_names(graph: Graph, variables: Iterable[str]) -> None:
    for name in variables:
        if name not in graph.pipeline.params:
            raise BadInputError(f"unknown parameter '{name}'; {suggest(name, graph.pipeline.params)}")


def make_plan(
    graph: Graph, variables: Mapping[str, Given], start: Path, own_home: Path | None = None, in_harness: bool = True
) -> Plan:
    """The command line wins over the harness's settings, those over the user's, and those over pipeline.yaml.

    Without `in_harness`, a harness's settings count only if it is named.
    """
    check_names(graph, variables)
    pipeline = graph.pipeline
    defaults = {
        name: Given(text, param.env or f"{pipeline.source}: {name}", start)
        for name, param in pipeline.params.items()
        if (text := (param.env and os.environ.get(param.env)) or param.default)
    }
    own_home = own_home or start / home()
    settings = user_settings(own_home, pipeline)

    named = variables.get("harness") or settings.params.pop("harness", None)
    harness = parameters.parse(pipeline.params["harness"], named) if named else git.top_level(start) or start
    settings.params.pop("harness", None)
    plan = Plan(graph, dict.fromkeys(pipeline.params) | {"harness": harness}, Settings(settings.rules), own_home)
    if named or in_harness:
        apply_file(settings, plan.path("settings"), harness, pipeline)
    if moved := settings.params.get("harness"):
        raise BadInputError(f"{moved.place} cannot be set by the harness itself; remove that line.")

    plan = replace(plan, chosen=frozenset({*settings.params, *variables}))
    # A setting is checked even where the command line overrides it, so that its fault is never hidden.
    given = [*defaults.items(), *settings.params.items(), *variables.items()]
    return plan.with_params(**{name: parameters.parse(pipeline.params[name], text) for name, text in given})
