"""Step: counts the metrics that need no labels."""

from harness_retro.core.files import read_json, write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.measures.counting import fingerprints
from harness_retro.measures.totals import Totals
from harness_retro.repos.layout import Layout
from harness_retro.retros.kept import SCHEMA
from harness_retro.transcripts.events import read_events
from harness_retro.transcripts.folders import Memory


def run(step: Step) -> str:
    layout = Layout.from_json(read_json(step.paths["layout"]))
    memory = Memory(**read_json(step.paths["memory"]))
    totals = Totals(step.rules, layout)
    totals.add_all(read_events(step.paths["events"]))
    metrics = totals.metrics(memory)
    document = {
        "schema": SCHEMA,
        "project": step.project.path,
        "project_id": step.params["project_id"],
        "period": step.period,
        "sources": read_json(step.paths["sources"]),
        "metrics": metrics,
        "counting": fingerprints(step.rules, layout),
    }
    gaps = totals.gaps() | {
        "project_is_absent": not layout.is_on_this_machine,
        "code_folders": step.rules["code"]["folders"],
        "memory_is_absent": not memory.found,
    }
    write_json(step.paths["metrics"], document)
    write_json(step.paths["gaps"], gaps)
    return f"{counted(metrics['prompts'], 'prompt')}, {counted(metrics['turns'], 'turn')}"
