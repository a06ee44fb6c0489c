"""Step: counts the metrics that need no labels."""

import msgspec

from harness_retro.core.files import read_json, write_json
from harness_retro.core.memo import Memo, key_of
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.core.working_files import write_working
from harness_retro.measures.counting import fingerprints
from harness_retro.measures.session_counts import SessionCounter, SessionCounts
from harness_retro.measures.totals import Totals
from harness_retro.repos.layout import Layout
from harness_retro.retros.kept import SCHEMA
from harness_retro.transcripts.events import SessionEvents, read_event_lines
from harness_retro.transcripts.sources import Memory


def run(step: Step) -> str:
    layout, memory = Layout.from_json(read_json(step.paths["layout"])), Memory(**read_json(step.paths["memory"]))
    totals = Totals(_counted(step, layout), read_json(step.paths["watched"]))
    metrics = totals.metrics(memory)
    document = {
        "schema": SCHEMA,
        "project": step.project.path,
        "project_id": step.project_id,
        "period": step.period,
        "sources": read_json(step.paths["sources"]),
        "metrics": metrics,
        "counting": fingerprints(step.rules, layout),
        "variation": totals.variation(),
    }
    gaps = totals.gaps(step.rules["code"]["shell_tools"]) | {
        "project_is_absent": not layout.is_on_this_machine,
        "code_folders": step.rules["code"]["folders"],
        "memory_is_absent": not memory.found,
    }
    write_json(step.paths["metrics"], document)
    write_json(step.paths["gaps"], gaps)
    write_working(step.paths["scores"], totals.scores)
    write_working(step.paths["details"], totals.details(layout.has_codegraph))
    return f"{counted(metrics['prompts'], 'prompt')}, {counted(metrics['turns'], 'turn')}"


def _counted(step: Step, layout: Layout) -> list[SessionCounts]:
    """Only the sessions whose events have changed are counted anew."""
    memo = Memo(step.paths["metrics_memo"], SessionCounts, step, __name__, layout)
    counter, decoder = SessionCounter(step.rules, layout, step.period.timezone), msgspec.json.Decoder(SessionEvents)
    earlier, sessions = memo.read(), {}
    for line in read_event_lines(step.paths["events"]):
        key = key_of(line)
        sessions[key] = earlier.get(key) or counter.count(decoder.decode(line))
    memo.write(sessions)
    return list(sessions.values())
