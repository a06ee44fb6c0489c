"""Streams a project's sessions into the events of a period, counting every record once."""

from collections.abc import Callable, Iterator

from harness_retro.core.period import Period
from harness_retro.transcripts.classifier import Classifier
from harness_retro.transcripts.conversation import Conversation
from harness_retro.transcripts.events import Event
from harness_retro.transcripts.lines import NoRecord, read_lines
from harness_retro.transcripts.records import Entry, RecordReader
from harness_retro.transcripts.sessions import Head, Placement
from harness_retro.transcripts.sources import Sources


def slice_events(
    placement: Placement,
    period: Period,
    classifier: Classifier,
    sources: Sources,
    advance: Callable[[int], None],
) -> Iterator[Event]:
    """Yields the events, and fills in `sources` on the way."""
    sources.unreadable.update(placement.unreadable)
    sources.bad_lines += placement.bad_lines
    sources.history_starts = placement.first_record
    conversations = []
    for session in placement.sessions:
        conversation, bytes_before = Conversation(session.id, session.heads[0].cwd or ""), sources.bytes
        for head in session.heads:
            for entry in _entries(head, period, sources):
                yield from classifier.events_of(entry, conversation)
            advance(head.file.size)
        if session.main and sources.bytes > bytes_before:
            conversations.append(conversation)
    sources.sessions = len(conversations)
    sources.dirs.sort()
    yield from classifier.closing_events(conversations)


def _entries(head: Head, period: Period, sources: Sources) -> Iterator[Entry]:
    """All of a file's entries: those before the period are context, and the originals of later copies."""
    if not head.times:
        return
    reader = RecordReader(head.times[0], head.cwd or "", head.is_subagent)
    bytes_before = sources.bytes
    try:
        for size, record in read_lines(head.file):
            if not isinstance(record, NoRecord):
                yield from reader.entries(record)
            if reader.at in period:
                sources.bytes += size
                sources.bad_lines += record is NoRecord.BROKEN
                sources.cover(reader.at)
    except OSError as error:
        sources.unreadable[str(head.file.path)] = error.strerror or "cannot be read"
    if sources.bytes > bytes_before and head.file.folder not in sources.dirs:
        sources.dirs.append(head.file.folder)
