"""A whole trial: finds the change, says what will be run, and gives the calls that it can affect to both sides."""

import sys
from collections.abc import Callable, Iterable

from msgspec import Struct

from harness_retro.core.console import count_progress, say
from harness_retro.core.project import Project
from harness_retro.core.scratch import scratch_folder
from harness_retro.core.system import IS_UNIX
from harness_retro.hooks.replay.setup import Setup
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos.layout import survey
from harness_retro.transcripts.recorded_calls import RecordedSession
from harness_retro.trial import remarks
from harness_retro.trial.base import commit_of, setup_at
from harness_retro.trial.change import change_between
from harness_retro.trial.judging import judge
from harness_retro.trial.report import Report, hook_failures, rows_by_kind, shown
from harness_retro.trial.sifting import Sifter

_NOTHING = "No PreToolUse hook, enforced check or permission rule differs from {}; --base names another commit."


class Trial(Struct, frozen=True):
    project: Project
    since: str | None
    until: str | None
    base: str
    now: Setup
    redact: Redactor


Sift = Callable[[Iterable[RecordedSession]], Sifter]


def run_trial(trial: Trial, with_sessions: Callable[[Sift], Sifter]) -> Report:
    """`with_sessions` hands the period's sessions to a function. The event store is closed before any hook runs."""
    commit, redact, layout = commit_of(trial.now.where.harness, trial.base), trial.redact, survey(trial.project)
    with scratch_folder() as folder:
        change = change_between(trial.base, setup_at(commit, trial.base, trial.now, folder), trial.now)
        changes = [shown(line, redact) for line in remarks.differences(change)]
        _announce(f"Since {trial.base}:" if changes else _NOTHING.format(trial.base), changes)
        sifted = with_sessions(lambda sessions: Sifter(change, trial.project.path, layout).sift(sessions))
        if IS_UNIX and (hooks := remarks.hooks_to_start(change, sifted.affected, redact)):
            _announce("Starting these hooks, with your rights. The recorded calls themselves are never run.", hooks)
        with count_progress("Replaying calls", len(sifted.affected)) as advance:
            results = judge(change, sifted.affected, advance)
        notes = [
            *remarks.notes_on_hooks(change, sifted.affected, results),
            *remarks.notes(change, sifted.partial_sessions),
        ]
    return Report(
        project=redact(trial.project.path),
        since=trial.since,
        until=trial.until,
        base=trial.base,
        changes=changes,
        sessions=sifted.sessions,
        calls=sifted.calls,
        replayed=len(results),
        still_blocked=sum(it.kind is None and it.after is not None for it in results),
        **rows_by_kind(results, redact),
        hook_failures=hook_failures(results, redact),
        notes=[shown(note, redact) for note in notes],
    )


def _announce(heading: str, lines: list[str]) -> None:
    say("\n".join([heading, *(f"  {line}" for line in lines)]), sys.stderr)
