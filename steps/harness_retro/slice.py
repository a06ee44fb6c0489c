"""Step: reads the listed transcripts into the period's events."""

from harness_retro.core.console import byte_progress, warn
from harness_retro.core.files import read_json, write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.transcripts.classifier import Classifier
from harness_retro.transcripts.events import write_events
from harness_retro.transcripts.folders import TranscriptFile
from harness_retro.transcripts.sessions import no_sessions, place
from harness_retro.transcripts.slicing import slice_events
from harness_retro.transcripts.sources import Sources


def run(step: Step) -> str:
    placement = place((TranscriptFile(**file) for file in read_json(step.paths["sessions"])), step.project)
    period, sources = step.period, Sources()
    total = sum(head.file.size for session in placement.sessions for head in session.heads)
    with byte_progress("Reading transcripts", total) as advance:
        events = slice_events(placement, period, Classifier(step.rules, period), sources, advance)
        write_events(step.paths["events"], events)
    if not sources.sessions:
        raise no_sessions(step.project, period, step.params["claude_dir"], placement)
    for path, reason in sources.unreadable.items():
        warn(f"could not read {path}: {reason}; going on without it.")
    write_json(step.paths["sources"], sources)
    skipped = f", {counted(sources.bad_lines, 'broken line')} skipped" if sources.bad_lines else ""
    size = f"{sources.bytes / 1e6:,.1f} MB" if sources.bytes >= 1e6 else f"{sources.bytes / 1e3:,.1f} kB"
    return f"{counted(sources.sessions, 'session')}, {size}{skipped}"
