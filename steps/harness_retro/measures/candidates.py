"""Candidates for the owner's corrections. Which of them are real is for a person or their agent to say."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from harness_retro.core.files import Json
from harness_retro.core.text import shorten
from harness_retro.transcripts.events import Action, OwnerInput

# By an input's id: its score and its signals.
Scores = dict[str, tuple[int, list[str]]]


class Candidate(Struct, gc=False):
    id: str
    session: str
    at: str
    kind: str
    text: str
    last_action: Action | None
    last_reply: str | None
    score: int
    signals: list[str]
    # What the owner typed next, for an interruption or a denial that says nothing itself.
    next_prompt: str | None = None

    @property
    def owner_words(self) -> str:
        """An interruption's own text is the client's."""
        return (self.text if self.kind != "interruption" else "") or self.next_prompt or ""

    def as_public(self) -> Json:
        """As corrections.json has it, with the call as one line of text."""
        return asdict(self) | {"last_action": self.last_action and str(self.last_action)}


def list_candidates(inputs: Iterable[OwnerInput], scores: Scores, text_limit: int) -> list[Candidate]:
    """Oldest first."""
    candidates: dict[str, Candidate] = {}
    unexplained: list[Candidate] = []
    for event in inputs:
        if not unexplained and event.id not in scores:
            continue
        text = shorten(event.text, text_limit)
        if event.kind == "prompt":
            for earlier in unexplained:
                earlier.next_prompt = text if earlier.session == event.session else None
            unexplained.clear()
        if event.id in scores and event.id not in candidates:
            context = (event.last_action, event.last_reply)
            candidates[event.id] = Candidate(
                event.id, event.session, event.at, event.kind, text, *context, *scores[event.id]
            )
            if event.kind == "interruption" or (event.kind == "denial" and not text):
                unexplained.append(candidates[event.id])
    return sorted(candidates.values(), key=lambda candidate: candidate.at)


def by_strength(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The highest score first; equal ones keep their order."""
    return sorted(candidates, key=lambda candidate: -candidate.score)


def strongest(candidates: Iterable[Candidate], limit: int | None = None) -> list[Candidate]:
    """As `by_strength`, but the same words count once a session, as when a prompt explains an interruption."""
    distinct: dict[tuple[str, str], Candidate] = {}
    for candidate in by_strength(candidates):
        if len(distinct) == limit:
            break
        distinct.setdefault((candidate.session, candidate.owner_words or candidate.id), candidate)
    return list(distinct.values())
