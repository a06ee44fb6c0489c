"""Candidates for the owner's corrections. Which of them are real is for a person or their agent to say."""

from collections.abc import Iterable

from msgspec import Struct

from harness_retro.core.text import shorten
from harness_retro.measures.signals import WORD, Signals
from harness_retro.transcripts.events import OwnerInput

# By an input's id: its score and its signals.
Scores = dict[str, tuple[int, list[str]]]


class Candidate(Struct, gc=False):
    id: str
    session: str
    at: str
    kind: str
    text: str
    last_action: str | None
    last_reply: str | None
    score: int
    signals: list[str]
    # What the owner typed next, for an interruption or a denial that says nothing itself.
    next_prompt: str | None = None


def score_inputs(inputs: Iterable[OwnerInput], signals: Signals, threshold: int) -> Scores:
    """Interruptions, denials, and prompts with a marker word or enough signals, from main transcripts.

    A denial and the interruption that follows it are one candidate.
    """
    scores = Scores()
    for event in inputs:
        if event.in_subagent or (event.kind == "interruption" and event.follows_denial):
            continue
        found = signals.of(event)
        score = signals.score(found)
        if event.kind != "prompt" or score >= threshold or (found and found[0].startswith(WORD)):
            scores.setdefault(event.id, (score, found))
    return scores


def list_candidates(inputs: Iterable[OwnerInput], scores: Scores, text_limit: int) -> list[Candidate]:
    """Oldest first."""
    candidates: dict[str, Candidate] = {}
    unexplained: list[Candidate] = []
    for event in inputs:
        text = shorten(event.text, text_limit)
        if event.kind == "prompt":
            for earlier in unexplained:
                earlier.next_prompt = text if earlier.session == event.session else None
            unexplained.clear()
        if event.id in scores and event.id not in candidates:
            context = (str(event.last_action) if event.last_action else None, event.last_reply)
            candidates[event.id] = Candidate(
                event.id, event.session, event.at, event.kind, text, *context, *scores[event.id]
            )
            if event.kind == "interruption" or (event.kind == "denial" and not text):
                unexplained.append(candidates[event.id])
    return sorted(candidates.values(), key=lambda candidate: candidate.at)
