"""Step: takes the listed transcripts into the event store, and the period's events out of it."""

from harness_retro.core.console import warn
from harness_retro.core.files import replacing, write_json, write_record
from harness_retro.core.memo import Memo, key_of
from harness_retro.core.period import moment_of
from harness_retro.core.step import Step
from harness_retro.core.text import counted, size_text
from harness_retro.transcripts.files import read_listing
from harness_retro.transcripts.roll import roll_of
from harness_retro.transcripts.sessions import reaching
from harness_retro.transcripts.slicing import SessionSlice, reslice, slice_sessions, sources_of
from harness_retro.transcripts.sources import Sources
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.history import History, no_sessions


def run(step: Step) -> str:
    sources = with_store(step.paths["store"], lambda store: _slice(step, store))
    for path, reason in sources.unreadable.items():
        warn(f"could not read {path}: {reason}; going on without it.")
    write_json(step.paths["sources"], sources, is_durable=False)
    stored = f" ({sources.stored_only:,} from the store alone)" if sources.stored_only else ""
    skipped = f", {counted(sources.bad_lines, 'broken line')} skipped" if sources.bad_lines else ""
    return f"{counted(sources.sessions, 'session')}{stored}, {size_text(sources.bytes)}{skipped}"


def _slice(step: Step, store: Store) -> Sources:
    claude_dirs = step.claude_dirs
    history = History(store, step.project, claude_dirs, read_listing(step.paths["sessions"]))
    history.take_in(step.settings.secret_patterns, step.settings.get("store.workers", int))
    intake, placement = history.intake, history.placement
    relevant = reaching(moment_of(step.period.start), placement.sessions, intake.end_of)
    # `ascii`, because a file name need not be valid text.
    sessions = {key_of(ascii(list(map(intake.version_of, it.heads))).encode()): it for it in relevant}
    memo = Memo[SessionSlice](
        step.paths["slice_memo"], SessionSlice, __name__, step.params, step.settings, store.generation
    )
    parts = reslice(sessions, memo.read(), lambda some: slice_sessions(some, step.period, step.settings, intake))
    sliced = [(sessions[key], part.coverage) for key, part in parts.items()]
    sources = sources_of(placement, sliced, intake.gone)
    if not sources.sessions:
        raise no_sessions(step.project, step.period, claude_dirs, placement)
    memo.write(parts)
    # By the id in its records, which holds when the file is renamed.
    spans = ((it.main[0].session_id or it.id, span.first, span.last) for it, span in sliced if span and it.main)
    write_record(step.paths["roll"], roll_of(spans, step.period.timezone))
    with replacing(step.paths["events"], is_durable=False) as stream:
        stream.write(b"".join([part.line for part in parts.values()]))
    with replacing(step.paths["highlights"], is_durable=False) as stream:
        stream.write(b"".join([part.highlights for part in parts.values()]))
    return sources
