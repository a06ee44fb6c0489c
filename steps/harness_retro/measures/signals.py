"""The signs that a prompt corrects the agent: in its wording, and in what happened around it."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from harness_retro.language.own_words import own_words
from harness_retro.language.phrase_finder import BREAK, PhraseFinder, words_of
from harness_retro.language.word_list import WordList, fold
from harness_retro.measures.candidates import Scores
from harness_retro.transcripts.events import OwnerInput

_MARKER = "word:"
_NEXT_REPLY, _LAST_REPLY, _NEXT_ACTION = "agent-concedes", "after-a-claim", "agent-undoes"
_PROMPTS_REMEMBERED, _SHORTEST_REQUEST = 5, 5


class CorrectionSettings(Struct, frozen=True):
    # By language.
    words: dict[str, list[str]]
    threshold: int
    # These three are by a signal's name.
    weights: dict[str, int]
    against: dict[str, int]
    phrases: dict[str, list[str]]
    curt_up_to: int
    long_from: int
    repeat_percent: int


class Signals:
    """Remembers what came before in the session, so it must be given each session's inputs in their order."""

    def __init__(self, settings: CorrectionSettings) -> None:
        self._settings, self._words, groups = settings, WordList(settings.words), dict(settings.phrases)
        self._of_agent = {
            name: PhraseFinder({name: groups.pop(name)}) for name in (_NEXT_REPLY, _LAST_REPLY, _NEXT_ACTION)
        }
        self._of_owner = PhraseFinder(groups)
        self._weights = settings.weights | {name: -weight for name, weight in settings.against.items()}
        self._session, self._was_stopped = "", False
        self._requests: deque[set[str]] = deque(maxlen=_PROMPTS_REMEMBERED)

    def scores(self, inputs: Iterable[OwnerInput]) -> Scores:
        """Of the candidates: interruptions, denials, and prompts with a marker word or enough signals.

        A denial and the interruption that follows it are one candidate. Subagents give none.
        """
        scores = Scores()
        for event in inputs:
            if event.in_subagent or (event.kind == "interruption" and event.follows_denial):
                continue
            found = self._of(event)
            score = sum([self._weights[name] for name in {signal.partition(":")[0] for signal in found}])
            has_marker = bool(found) and found[0].startswith(_MARKER)
            if event.kind != "prompt" or score >= self._settings.threshold or has_marker:
                scores.setdefault(event.id, (score, found))
        return scores

    def _of(self, event: OwnerInput) -> list[str]:
        """Marker words first, then the weightiest."""
        if event.session != self._session:
            self._session, self._was_stopped = event.session, False
            self._requests.clear()
        was_stopped, self._was_stopped = self._was_stopped, event.kind != "prompt" and not _has_feedback(event)
        if event.kind != "prompt" and not _has_feedback(event):
            return [event.kind]
        words = words_of(own_words(event.text))
        found = self._of_owner.groups_in(words)
        if event.kind == "prompt":
            found.update(self._around(event, words, was_stopped, has_wording=bool(found)))
        else:
            found.add(event.kind)
        markers = dict.fromkeys(_MARKER + " ".join(word[0].split()) for word in self._words.find(fold(event.text)))
        return [*markers, *sorted(found, key=lambda name: (-self._weights[name], name))]

    def _around(self, event: OwnerInput, words: list[str], was_stopped: bool, has_wording: bool) -> list[str]:
        has_history = bool(event.last_reply or event.last_action)
        is_curt = len(words) - words.count(BREAK) <= self._settings.curt_up_to
        signs = {
            "after-a-stop": was_stopped,
            "cuts-in": event.is_queued,
            "opens-the-session": not has_history and not is_curt,
            "curt": has_wording and is_curt,
            "long": len(words) >= self._settings.long_from,
            "repeats-a-request": self._is_repeated(set(words)) and has_history and not was_stopped,
            _NEXT_REPLY: self._agent_wrote(_NEXT_REPLY, event.next_reply[:100]),
            _NEXT_ACTION: "git" in (action := str(event.next_action)) and self._agent_wrote(_NEXT_ACTION, action),
            # Most replies claim something, so this counts only where the owner's wording is suspect too.
            _LAST_REPLY: has_wording and self._agent_wrote(_LAST_REPLY, event.last_reply or ""),
        }
        return [name for name, holds in signs.items() if holds]

    def _agent_wrote(self, name: str, text: str) -> bool:
        return bool(self._of_agent[name].groups_in(words_of(text)))

    def _is_repeated(self, request: set[str]) -> bool:
        if len(request) <= _SHORTEST_REQUEST:
            return False
        percent = self._settings.repeat_percent
        is_repeated = any(100 * len(request & old) >= percent * max(len(request), len(old)) for old in self._requests)
        self._requests.append(request)
        return is_repeated


def _has_feedback(event: OwnerInput) -> bool:
    return event.kind == "denial" and bool(event.text)
