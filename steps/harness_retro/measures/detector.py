"""Decides which of a session's prompts, interruptions and denials are candidates for corrections."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from msgspec import Struct

from harness_retro.measures.candidates import Score, Scores
from harness_retro.measures.correction_model import CorrectionModel, Wording, features, shipped_model
from harness_retro.measures.signals import (
    AFTER_A_STOP,
    CURT,
    MARKER,
    OPENING,
    CorrectionSettings,
    Reading,
    Signals,
    is_echo,
    is_wordless,
)
from harness_retro.transcripts.events import OwnerInput

# The signal of a prompt that the rules alone would have passed over.
LEARNED = "learned"
_CYRILLIC = re.compile("[а-я]")


class DetectorSettings(Struct, frozen=True):
    learned_percent: int
    plan_tools: list[str]


class Detector:
    def __init__(
        self,
        rules: CorrectionSettings,
        settings: DetectorSettings,
        load_model: Callable[[], CorrectionModel] = shipped_model,
    ) -> None:
        """The model is loaded only when there is something to score."""
        self._rules, self._settings, self._signals, self._load_model = rules, settings, Signals(rules), load_model

    def scores(self, inputs: Sequence[OwnerInput]) -> Scores:
        """`inputs` are one session's, in order."""
        scores, stops = Scores(), _stops_by_prompt(inputs)
        for event, reading in self._signals.read(inputs):
            stop_id = stops.get(event.id)
            score = self._score(event, reading, is_certain=event.kind != "prompt" or stop_id is not None)
            if score and stop_id:
                scores[stop_id] = _joined(scores[stop_id], score, event.id)
            elif score:
                scores.setdefault(event.id, score)
        if accepted := self._plan_accepted(inputs):
            scores[accepted.id].is_set_aside = True
        return scores

    def _score(self, event: OwnerInput, reading: Reading, is_certain: bool) -> Score | None:
        """None if it is no candidate, and would be none by the rules alone."""
        model, wording, threshold = self._load_model(), wording_of(reading), self._rules.threshold
        learned = model.points(wording) if wording.prompt else 0
        added = math.floor(learned * self._settings.learned_percent / 100)
        points = reading.points + (0 if added < 0 and self._rules_stand(event, reading) else added)
        is_certain = is_certain or reading.has_marker
        if not is_certain and max(points, reading.points) < threshold:
            return None
        # The model was trained on prompts. A denial's feedback is like one that follows a stop.
        signals = [*reading.signals, AFTER_A_STOP] if event.kind == "denial" and event.text else reading.signals
        return Score(
            points,
            reading.signals if is_certain or reading.points >= threshold else [*reading.signals, LEARNED],
            round(model.probability_of_process(wording, signals, reading.points + learned), 3),
            is_set_aside=not is_certain and points < threshold,
        )

    def _rules_stand(self, event: OwnerInput, reading: Reading) -> bool:
        """Whether the model may take no points away, because it has too little to go on.

        That is so without the agent's answer, and where the prompt is little more than one strong phrase: "revert it".
        """
        if not event.next_reply:
            return True
        weights = self._rules.weights
        return CURT in reading.signals and any(weights.get(it, 0) >= self._rules.threshold for it in reading.signals)

    def _plan_accepted(self, inputs: Sequence[OwnerInput]) -> OwnerInput | None:
        """The denial that the client records for "clear context and implement": a plan's, and the session's end."""
        for event in reversed(inputs):
            if event.in_subagent or (is_echo(event) and not event.next_reply and not event.next_action):
                continue
            is_plan = event.last_action is not None and event.last_action.tool in self._settings.plan_tools
            return event if event.kind == "denial" and is_plan and not event.text else None
        return None


def wording_of(reading: Reading) -> Wording:
    """Empty for Russian and for a session's first prompt: the model has been taught neither."""
    text = "".join(reading.words)
    if not text or OPENING in reading.signals or (not text.isascii() and _CYRILLIC.search(text)):
        return Wording()
    return Wording(features(reading.words), features(reading.answer))


def _stops_by_prompt(inputs: Sequence[OwnerInput]) -> dict[str, str]:
    """By a prompt's id, that of the wordless stop just before it, unless the agent went on in between."""
    stops, stop = {}, None
    for event, following in pairwise([it for it in inputs if not it.in_subagent]):
        if not is_echo(event):
            stop = event if is_wordless(event) else None
        if stop and following.kind == "prompt" and not _agent_went_on(event, following):
            stops[following.id] = stop.id
    return stops


def _agent_went_on(stop: OwnerInput, prompt: OwnerInput) -> bool:
    if stop.next_reply or stop.next_action:
        return True
    return (stop.last_reply, str(stop.last_action)) != (prompt.last_reply, str(prompt.last_action))


def _joined(stop: Score, prompt: Score, prompt_id: str) -> Score:
    signals = sorted([*stop.signals, *prompt.signals], key=lambda name: not name.startswith(MARKER))
    return Score(max(stop.points, prompt.points), signals, prompt.process, prompt_id)
