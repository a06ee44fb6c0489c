"""The signs that a prompt corrects the agent: in its wording, and in what happened around it."""

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct

from harness_retro.language.own_words import own_words
from harness_retro.language.phrase_finder import BREAK, PhraseFinder, words_of
from harness_retro.language.word_list import WordList, fold
from harness_retro.transcripts.events import OwnerInput

MARKER, AFTER_A_STOP, CURT, OPENING = "word:", "after-a-stop", "curt", "opens-the-session"
_NEXT_REPLY, _LAST_REPLY, _NEXT_ACTION = "agent-concedes", "after-a-claim", "agent-undoes"
_PROMPTS_REMEMBERED, _SHORTEST_REQUEST = 5, 5
# Characters. An agent that concedes does so at once.
_ANSWER_READ = 100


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


class Reading(Struct, gc=False):
    """What the rules make of one thing that the owner did."""

    # Marker words first, then the weightiest.
    signals: list[str]
    # The sum of their weights.
    points: int
    # The owner's own words, and those that open the agent's answer.
    words: list[str] = []
    answer: list[str] = []

    @property
    def has_marker(self) -> bool:
        return bool(self.signals) and self.signals[0].startswith(MARKER)


class Signals:
    def __init__(self, settings: CorrectionSettings) -> None:
        self._settings, self._words, groups = settings, WordList(settings.words), dict(settings.phrases)
        self._of_agent = {
            name: PhraseFinder({name: groups.pop(name)}) for name in (_NEXT_REPLY, _LAST_REPLY, _NEXT_ACTION)
        }
        self._of_owner = PhraseFinder(groups)
        self._weights = settings.weights | {name: -weight for name, weight in settings.against.items()}

    def read(self, inputs: Iterable[OwnerInput]) -> Iterator[tuple[OwnerInput, Reading]]:
        """`inputs` are one session's, in order. Those of subagents and the client's own interruptions are left out."""
        was_stopped, requests = False, deque[set[str]](maxlen=_PROMPTS_REMEMBERED)
        for event in inputs:
            if event.in_subagent or is_echo(event):
                continue
            if is_stop := is_wordless(event):
                yield event, Reading([event.kind], self._weights[event.kind])
            else:
                yield event, self._of_words(event, was_stopped, requests)
            was_stopped = is_stop

    def _of_words(self, event: OwnerInput, was_stopped: bool, requests: deque[set[str]]) -> Reading:
        words, answer = words_of(own_words(event.text)), words_of(event.next_reply[:_ANSWER_READ])
        found = self._of_owner.groups_in(words)
        if event.kind == "prompt":
            found.update(self._around(event, words, was_stopped, requests, has_wording=bool(found)))
            found.update(self._of_agent[_NEXT_REPLY].groups_in(answer))
        else:
            found.add(event.kind)
        markers = dict.fromkeys(MARKER + " ".join(word[0].split()) for word in self._words.find(fold(event.text)))
        points = sum(map(self._weights.__getitem__, found)) + (self._weights["word"] if markers else 0)
        signals = [*markers, *sorted(found, key=lambda name: (-self._weights[name], name))]
        return Reading(signals, points, words, answer)

    def _around(
        self, event: OwnerInput, words: list[str], was_stopped: bool, requests: deque[set[str]], has_wording: bool
    ) -> list[str]:
        has_history = bool(event.last_reply or event.last_action)
        is_curt = len(words) - words.count(BREAK) <= self._settings.curt_up_to
        signs = {
            AFTER_A_STOP: was_stopped,
            "cuts-in": event.is_queued,
            OPENING: not has_history and not is_curt,
            CURT: has_wording and is_curt,
            "long": len(words) >= self._settings.long_from,
            "repeats-a-request": self._is_repeated(set(words), requests) and has_history and not was_stopped,
            _NEXT_ACTION: "git" in (action := str(event.next_action)) and self._agent_wrote(_NEXT_ACTION, action),
            # Most replies claim something, so this counts only where the owner's wording is suspect too.
            _LAST_REPLY: has_wording and self._agent_wrote(_LAST_REPLY, event.last_reply or ""),
        }
        return [name for name, holds in signs.items() if holds]

    def _agent_wrote(self, name: str, text: str) -> bool:
        return bool(self._of_agent[name].groups_in(words_of(text)))

    def _is_repeated(self, request: set[str], requests: deque[set[str]]) -> bool:
        if len(request) <= _SHORTEST_REQUEST:
            return False
        percent = self._settings.repeat_percent
        is_repeated = any(100 * len(request & old) >= percent * max(len(request), len(old)) for old in requests)
        requests.append(request)
        return is_repeated


def is_wordless(event: OwnerInput) -> bool:
    """An interruption, or a denial with no feedback."""
    return event.kind == "interruption" or (event.kind == "denial" and not event.text)


def is_echo(event: OwnerInput) -> bool:
    """The interruption that the client itself writes after most denials."""
    return event.kind == "interruption" and event.follows_denial
