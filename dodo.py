"""The doit tasks: one for each step of pipeline.yaml, `retro` for all of them, and `demo`."""

import os
import sys

from doit import get_var
from doit.task import Task

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "steps"))

try:
    from harness_retro.core.interrupts import ending_quietly

    with ending_quietly():
        from harness_retro.engine.dodo import load

        _dodo = load()
except KeyboardInterrupt:
    raise SystemExit(130) from None
DOIT_CONFIG, task_pipeline = _dodo.config, _dodo.task_creator


def task_demo() -> Task:
    doc = "Run two whole retros on an invented project in a scratch folder"
    return Task("demo", [_demo], doc=doc, io={"capture": False}, verbosity=2)


def _demo() -> None:
    # Imported only now, so that a retro does not load the demo.
    with ending_quietly():
        from harness_retro.demo.tour import tour_for_doit

        tour_for_doit(get_var("lang"))
