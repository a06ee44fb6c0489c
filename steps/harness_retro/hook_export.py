"""Step: adds the period's hook blocks to its export."""

from harness_retro.core.files import read_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.hooks.export import append_blocks
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import HookRefusal, read_events_of


def run(step: Step) -> str:
    blocks = (refusal for refusal in read_events_of(step.paths["events"], HookRefusal) if refusal.is_block)
    layout = Layout.from_json(read_json(step.paths["layout"]))
    total, new = append_blocks(step.paths["export"], blocks, step.project.path, layout)
    return f"{counted(total, 'block')}, {new} new" if total else "no blocks"
