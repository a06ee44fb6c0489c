"""Counts one session by every metric of the catalogue that adds up over sessions."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from harness_retro.core.settings import Settings
from harness_retro.core.text import shorten
from harness_retro.language.word_list import WordList, stand_near
from harness_retro.measures.candidates import Scores
from harness_retro.measures.catalogue import CATALOGUE
from harness_retro.measures.code_reads import CodeReads, CodeSettings, CodeUse
from harness_retro.measures.details import Day, Sighting
from harness_retro.measures.detector import Detector, DetectorSettings
from harness_retro.measures.signals import CorrectionSettings
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import NONE, OwnerInput, SessionEvents
from harness_retro.transcripts.notes import CallSum, HookSum, TurnSum

_TEXT_KEPT = 300


class RereadSettings(Struct, frozen=True):
    # Both are by language.
    verbs: dict[str, list[str]]
    objects: dict[str, list[str]]
    words_between: int


class Session(Struct, frozen=True):
    """What a metric is given: a session's events, and what the settings make of them."""

    events: SessionEvents
    # Of its candidates for corrections, and of what was set aside.
    scores: Scores
    rereads: list[OwnerInput]
    # Its calls of the tools that launch subagents.
    launches: list[CallSum]
    code_use: CodeUse

    def count_inputs(self, kind: str) -> int:
        return sum([event.kind == kind for event in self.events.inputs])


class SessionCounts(Struct, array_like=True, gc=False):
    id: str
    # As in its events.
    at: str | None
    start_context: int | None
    turns: list[TurnSum]
    # Both are by a metric's path, and leave out what the session has none of.
    counts: dict[str, int]
    breakdowns: dict[str, dict[str, int]]
    scores: Scores
    days: dict[str, Day]
    rereads: list[Sighting]
    hooks: list[HookSum]
    # The hook of each refusal that lacks the block marker.
    unmarked: list[str]
    lacks_log: bool


class SessionCounter:
    def __init__(self, settings: Settings, layout: Layout, timezone: str) -> None:
        self._zone, self._metrics = ZoneInfo(timezone), CATALOGUE.from_source("session")
        self._detector = Detector(
            settings.get("corrections", CorrectionSettings), settings.get("detector", DetectorSettings)
        )
        self._code_reads = CodeReads(settings.get("code", CodeSettings), layout)
        self._launching_tools = settings.get("subagents.tools", list[str])
        reread = settings.get("reread", RereadSettings)
        self._verbs, self._objects, self._gap = WordList(reread.verbs), WordList(reread.objects), reread.words_between

    def count(self, events: SessionEvents) -> SessionCounts:
        session = self._session(events)
        values = [(metric, value) for metric in self._metrics if (value := metric.measure(session))]
        return SessionCounts(
            events.id,
            events.at,
            events.start_context,
            events.turns,
            counts={metric.path: value for metric, value in values if not metric.is_breakdown},
            breakdowns={metric.path: dict(value) for metric, value in values if metric.is_breakdown},
            scores=session.scores,
            days=self._days(session),
            rereads=[Sighting(events.id, it.at, shorten(it.text, _TEXT_KEPT), id=it.id) for it in session.rereads],
            hooks=events.hooks,
            unmarked=[it.hook or NONE for it in events.refusals if not it.is_block],
            lacks_log=events.lacks_log,
        )

    def _session(self, events: SessionEvents) -> Session:
        prompts = (event for event in events.inputs if event.kind == "prompt")
        return Session(
            events,
            scores=self._detector.scores(events.inputs),
            rereads=[it for it in prompts if stand_near(self._verbs, self._objects, it.text, self._gap)],
            launches=[calls for calls in events.calls if calls.short_name in self._launching_tools],
            code_use=self._code_reads.count(events.calls),
        )

    def _days(self, session: Session) -> dict[str, Day]:
        prompts, candidate_days = Counter[str](), dict[str, str]()
        for event in session.events.inputs:
            day = datetime.fromisoformat(event.at).astimezone(self._zone).date().isoformat()
            prompts[day] += event.kind == "prompt"
            if (score := session.scores.get(event.id)) and not score.is_set_aside:
                candidate_days.setdefault(event.id, day)
        candidates = Counter(candidate_days.values())
        return {day: Day(count, candidates[day]) for day, count in prompts.items()}
