"""The doit tasks: one for each step of pipeline.yaml, `retro` for all of them, and `demo`."""

import sys
from pathlib import Path

from doit import get_var
from doit.task import Task

sys.path.insert(0, str(Path(__file__).parent / "steps"))

from harness_retro.engine.dodo import load
from harness_retro.engine.graph import load_graph

_dodo = load()
DOIT_CONFIG, task_pipeline = _dodo.config, _dodo.task_creator


def task_demo() -> Task:
    doc = "Run two whole retros on an invented project in a scratch folder"
    return Task("demo", [_demo], doc=doc, io={"capture": False}, verbosity=2)


def _demo() -> None:
    # Imported only now, so that a retro does not load the demo.
    from harness_retro.demo.tour import tour

    if exit_code := tour(load_graph(), get_var("lang")):
        raise SystemExit(exit_code)
