"""Step: lists the project's transcripts without opening them, and records its memory, repositories and stalls."""

from functools import partial

from msgspec import Struct

from harness_retro.core.console import warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_json
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.repos.layout import survey
from harness_retro.retros.hold import read_hold
from harness_retro.transcripts.files import TranscriptFile, write_listing
from harness_retro.transcripts.folders import list_transcripts, may_hold, measure_memory
from harness_retro.transcripts.lookalikes import find_lookalikes, warn_of
from harness_retro.transcripts.sources import Lookalike
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.moves import follow_links, stranded_in
from harness_retro.watchdog.evidence import Evidence, evidence_of


class Stored(Struct, frozen=True):
    """What the store adds to the listing. No step reads it; it is written so that `slice` reruns when it changes."""

    generation: str
    # The path and mtime of each transcript that only the store still has.
    gone: dict[str, int]


def run(step: Step) -> str:
    claude_dirs = step.claude_dirs
    files = list_transcripts(step.project, claude_dirs)
    hold, note, present = read_hold(step.paths["hold"]), "", files
    if hold is None:
        step.paths["hold"].unlink(missing_ok=True)
    elif hold.applies_to(step.project, step.period, claude_dirs):
        files, note = hold.held_files(files), ", held as they were at the stop for labels"
    elif left_out := hold.left_out(step.project, claude_dirs):
        warn(
            f"the run that stopped for labels also read {', '.join(left_out)}; add --also or --claude-dir to keep that."
        )
    stored, lookalikes = with_store(step.paths["store"], lambda store: _ask_store(store, step, present + files))
    warn_of(lookalikes)
    write_json(step.paths["lookalikes"], lookalikes, is_durable=False)
    write_listing(step.paths["sessions"], files)
    write_json(step.paths["stored"], stored, is_durable=False)
    write_json(step.paths["memory"], measure_memory(step.project, claude_dirs), is_durable=False)
    write_json(step.paths["layout"], survey(step.project), is_durable=False)
    write_json(step.paths["watched"], _watched(step), is_durable=False)
    more = f", {len(stored.gone):,} more in the store" if stored.gone else ""
    return counted(len(files), "transcript file") + more + note


def _watched(step: Step) -> Evidence | None:
    """A retro can do without the watchdog, so a history that cannot be read is only a warning."""
    try:
        return evidence_of(step.paths["home"], step.project, step.period)
    except BadInputError as error:
        warn(f"the watchdog's figures are left out: {error}")
        return None


def _ask_store(store: Store, step: Step, files: list[TranscriptFile]) -> tuple[Stored, list[Lookalike]]:
    follow_links(store, step.claude_dirs)
    rows = store.rows(partial(may_hold, step.project, step.claude_dirs), but={file.path for file in files})
    gone = {path: row.head.file.mtime_ns for path, row in sorted(rows.items()) if row.bookmark}
    for client_dir in stranded_in(store, step.project, step.claude_dirs):
        warn(f"the event store has sessions of this project from {client_dir}, which is gone; add it to claude_dir.")
    return Stored(store.generation, gone), find_lookalikes(
        step.project, step.claude_dirs, store, step.settings.secret_patterns
    )
