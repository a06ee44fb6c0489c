"""`search`: the prompts, calls and hook runs of a project that fit a query, each once."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.core.period import Period, moment_of
from harness_retro.harness.permission_rules import PermissionRule, Places
from harness_retro.lookup.timeline import Called, Judge, Said
from harness_retro.transcripts.copies import Originals, is_new_record
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.hook_runs import joined
from harness_retro.transcripts.interpreting import Interpreter
from harness_retro.transcripts.log import Ending, HookEnding, HookRun, Log, LoggedCall, Wanted
from harness_retro.transcripts.logged_calls import calls_in
from harness_retro.transcripts.notes import BriefNotes, FullCall, Message, Notes
from harness_retro.transcripts.scrubbing import scrub
from harness_retro.transcripts.sessions import reaching
from harness_retro.transcripts.store.history import History
from harness_retro.transcripts.store.reading import Recipe


class Query(Struct, frozen=True):
    period: Period
    # In lower case.
    text: str
    prompts: bool
    calls: bool
    hooks: bool
    rule: PermissionRule | None
    only_failed: bool

    @property
    def wanted(self) -> Wanted:
        texts = [self.text]
        if self.rule and self.rule.command_words:
            texts += [self.rule.tool, *self.rule.command_words]
        # Only ASCII can be put in lower case before it is decoded.
        parts = [part.lower().encode() for text in texts for part in re.findall(r"[ -~]+", text)]
        return Wanted(self.hooks, self.calls, self.only_failed, sorted(parts, key=len, reverse=True))


class Case(Struct, frozen=True):
    session: str
    at: datetime
    what: Said | Called | HookRun
    # For `show`.
    id: str


class Found(Struct):
    cases: list[Case]
    # Sessions of the period of which the store has no log, so that their successful calls cannot be found.
    unlogged: int


def search(history: History, recipe: Recipe, interpreter: Interpreter, query: Query) -> Found:
    intake, finder, wanted = history.intake, _Finder(query, interpreter), query.wanted
    cases, unlogged = list[Case](), set[str]()
    for session in reaching(moment_of(query.period.start), history.placement.sessions, intake.end_of):
        for head in session.heads:
            if (notes := intake.brief_of(head)) is None:
                continue
            if not notes.is_logged:
                unlogged.add(session.id)
            log = intake.log_of(head, wanted) if query.calls or query.hooks else Log()
            if recipe.secret_patterns and intake.recipe_of(head) != recipe.digest:
                # It was stored without these patterns, and only a retro rewrites it.
                scrub(notes := intake.notes_of(head), log, recipe.redact)
            cases += (
                Case(session.id, at, it, _id_of(it)) for at, it in finder.find(head, notes, log) if at in query.period
            )
    uses = Counter(case.id for case in cases)
    cases = [replace(it, id=f"{it.id}@{moment_of(it.at)}") if uses[it.id] > 1 else it for it in cases]
    return Found(sorted(cases, key=lambda case: case.at), len(unlogged))


def _id_of(it: Said | Called | HookRun) -> str:
    return it.logged.call.id if isinstance(it, Called) else it.id


class _Finder:
    """Is given the files oldest first, so that it meets an original before its copy."""

    def __init__(self, query: Query, interpreter: Interpreter) -> None:
        self._query, self._interpreter = query, interpreter
        self._seen_records, self._seen_calls = set[str](), Originals[FullCall]()

    def find(
        self, head: Head, notes: BriefNotes | Notes, log: Log
    ) -> Iterator[tuple[datetime, Said | Called | HookRun]]:
        query = self._query
        for entry in notes.story if query.prompts else ():
            if type(entry) is Message and is_new_record(entry, self._seen_records) and self._fits_prompt(entry):
                yield entry.at, Said("prompt", entry.text, entry.id, entry.at)
        if query.calls:
            judge, root = Judge(notes, self._interpreter), head.cwd or "/"
            places = Places(root, root, paths.home_of(root) or "~")
            for logged in calls_in(notes, log):
                if self._fits_call(logged, places) and self._seen_calls.is_new(logged.call):
                    called = judge(logged)
                    if not (query.only_failed and called.outcome == "cancelled"):
                        yield logged.call.at, called
        for run in joined(log.hooks) if query.hooks else ():
            if is_new_record(run, self._seen_records) and self._fits_run(run):
                yield run.at, run

    def _fits_prompt(self, message: Message) -> bool:
        return self._query.text in message.text.lower() and self._interpreter.kind_of(message) == "prompt"

    def _fits_call(self, logged: LoggedCall, places: Places) -> bool:
        query, call = self._query, logged.call
        if query.only_failed and logged.ending < Ending.ERROR:
            return False
        if query.text and not any(query.text in it.lower() for it in (call.tool, logged.error, *texts_in(call.input))):
            return False
        return query.rule is None or query.rule.surely_matches(call.tool, call.input, places)

    def _fits_run(self, run: HookRun) -> bool:
        has_failed = run.ending in (HookEnding.FAILED, HookEnding.TIMED_OUT)
        has_text = any(self._query.text in it.lower() for it in (run.event, run.command, run.error))
        return has_text and (has_failed or not self._query.only_failed)


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(item)
