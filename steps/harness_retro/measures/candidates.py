"""Candidates for the owner's corrections. Which of them are real is for a person or their agent to say."""

from collections.abc import Iterable
from dataclasses import dataclass

from harness_retro.core.files import Json
from harness_retro.measures.words import WordList, fold
from harness_retro.transcripts.events import OwnerInput


@dataclass
class Candidate:
    id: str
    session: str
    at: str
    kind: str
    text: str
    last_action: str | None
    last_reply: str | None
    signals: list[str]
    # What the owner typed next, for an interruption or a denial that says nothing itself.
    next_prompt: str | None = None


def find_candidates(inputs: Iterable[OwnerInput], rule: Json) -> list[Candidate]:
    """Prompts with a marker word, interruptions and denials, from main transcripts, oldest first.

    A denial and the interruption that follows it are one candidate.
    """
    words = WordList(rule["words"])
    candidates: dict[str, Candidate] = {}
    unexplained: list[Candidate] = []
    for event in inputs:
        if event.in_subagent or (event.kind == "interruption" and event.follows_denial):
            continue
        signals: list[str] = [event.kind]
        if event.kind == "prompt":
            for earlier in unexplained:
                earlier.next_prompt = event.text if earlier.session == event.session else None
            unexplained.clear()
            found = (" ".join(word[0].split()) for word in words.find(fold(event.text)))
            signals = [f"word:{word}" for word in dict.fromkeys(found)]
        if signals and event.id not in candidates:
            candidate = candidates[event.id] = Candidate(
                event.id,
                event.session,
                event.at,
                event.kind,
                event.text,
                event.last_action,
                event.last_reply,
                signals,
            )
            if event.kind == "interruption" or not event.text:
                unexplained.append(candidate)
    return sorted(candidates.values(), key=lambda candidate: candidate.at)
