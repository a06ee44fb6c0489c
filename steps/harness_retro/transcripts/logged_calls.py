"""All the calls of a transcript, from its log and from what only its notes hold."""

from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.transcripts.capping import capped
from harness_retro.transcripts.error_lines import telling_lines
from harness_retro.transcripts.log import Ending, Log, LoggedCall
from harness_retro.transcripts.notes import BriefNotes, FailedCommand, Failure, FullCall, Notes


def calls_in(notes: BriefNotes | Notes, log: Log) -> list[LoggedCall]:
    """In the order in which they were made. Of what release 0.1.0 stored, only those that did not succeed."""
    calls = [*log.calls, *(LoggedCall(_cut(call)) for call in notes.state.unanswered.values())]
    if not notes.is_logged:
        for unanswered in calls[len(log.calls) :]:
            unanswered.call.place = unanswered.call.place or len(notes.story)
        known = {logged.call.id for logged in calls}
        calls += [logged for logged in _failed_calls_in(notes) if logged.call.id not in known]
    return sorted(calls, key=lambda logged: (logged.call.place, logged.call.at))


def _cut(call: FullCall) -> FullCall:
    """The notes keep an input whole."""
    arguments = capped(call.input)
    return replace(call, input=arguments, is_cut=arguments != call.input)


def _failed_calls_in(notes: BriefNotes | Notes) -> Iterator[LoggedCall]:
    for place, entry in enumerate(notes.story):
        if isinstance(entry, Failure):
            entry.call.place = place
            yield LoggedCall(_cut(entry.call), Ending.ERROR, error=telling_lines(entry.text))
        elif isinstance(entry, FailedCommand):
            call = FullCall(entry.id, entry.at, "", "Bash", {"command": entry.command}, place=place)
            yield LoggedCall(call, Ending.ERROR, error=entry.complaint, exit_code=entry.exit_code)
