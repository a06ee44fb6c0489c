"""Step: lists the project's transcript files without opening them, and measures its memory and repositories."""

from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.repos.layout import survey
from harness_retro.retros.hold import read_hold
from harness_retro.transcripts.folders import list_transcripts, measure_memory


def run(step: Step) -> str:
    claude_dirs = step.params["claude_dir"]
    files = list_transcripts(step.project, claude_dirs)
    hold, note = read_hold(step.paths["hold"]), ""
    if hold is None:
        step.paths["hold"].unlink(missing_ok=True)
    elif hold.applies_to(step.project, step.period, claude_dirs):
        files, note = hold.held_files(files), ", held as they were at the stop for labels"
    write_json(step.paths["sessions"], files)
    write_json(step.paths["memory"], measure_memory(step.project, claude_dirs))
    write_json(step.paths["layout"], survey(step.project))
    return counted(len(files), "transcript file") + note
