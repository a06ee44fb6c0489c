"""Step: stops the run until every exported block has a label, and notes which transcripts it had read by then."""

from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.hooks.export import read_exports
from harness_retro.hooks.fixtures import join_fixtures, require_labels, warn_of_stray_labels
from harness_retro.hooks.labels import BlockLabel
from harness_retro.measures.metrics_file import Scope
from harness_retro.retros.hold import Hold, write_hold
from harness_retro.transcripts.files import read_listing


def run(step: Step) -> str:
    fixtures = join_fixtures(read_exports(step.matches["exports"]))
    if fixtures.unlabelled:
        if step.paths["sessions"].exists():
            write_hold(step.paths["hold"], _hold(step), [step.paths["export"], *fixtures.unlabelled])
        # The likeliest reason for a second stop is a labels file with the wrong date in its name.
        warn_of_stray_labels(step.matches["exports"], step.matches["hook_labels"])
    require_labels(fixtures)
    labels = {call: BlockLabel(it.row.id, it.label.expected, it.label.why) for call, it in fixtures.labelled.items()}
    write_json(step.paths["block_labels"], labels, is_durable=False)
    return f"{counted(len(labels), 'block')} labelled" if labels else "nothing to label"


def _hold(step: Step) -> Hold:
    retro = Scope(step.project.path, step.project_id, step.period)
    return Hold(retro, list(map(str, step.claude_dirs)), read_listing(step.paths["sessions"]), step.project.also)
