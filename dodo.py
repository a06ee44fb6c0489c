"""The doit tasks: one for each step of pipeline.yaml, `retro` for all of them, and `demo`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "steps"))

from harness_retro.demo.task import task_demo as task_demo
from harness_retro.engine.dodo import load

_dodo = load()
DOIT_CONFIG, task_pipeline = _dodo.config, _dodo.task_creator
