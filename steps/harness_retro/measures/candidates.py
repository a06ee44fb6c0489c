"""Candidates for the owner's corrections. Which of them are real is for a person or their agent to say."""

import sys
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import asdict

from harness_retro.core.files import Json
from harness_retro.core.text import one_line, shorten
from harness_retro.transcripts.events import Action, OwnerInput
from harness_retro.transcripts.highlights import Fate


class Score(Struct, array_like=True, gc=False):
    """What the detector says of one input. `Candidate` explains the fields that it shares."""

    points: int
    signals: list[str]
    process: float
    prompt_id: str | None = None
    # The rules alone would list it, as release 0.1.0 did, so it may have a label. It is no candidate without one.
    is_set_aside: bool = False


# By an input's id.
Scores = dict[str, Score]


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
    # The id of that prompt, if it came before the agent went on. The two are then this one candidate.
    prompt_id: str | None = None
    # The probability that it is a correction of how the agent works.
    process: float = 0.0
    # Who stopped `last_action`, if it never ran. Not set for a denial, which says so itself.
    stopped_by: Fate | None = None

    @property
    def ids(self) -> list[str]:
        """A label may name it by any of these."""
        return [self.id, self.prompt_id] if self.prompt_id else [self.id]

    @property
    def owner_words(self) -> str:
        """An interruption's own text is the client's."""
        return (self.text if self.kind != "interruption" else "") or self.next_prompt or ""

    @property
    def has_words_of_next_prompt(self) -> bool:
        return bool(self.next_prompt) and self.owner_words == self.next_prompt

    def end_of_reply(self, limit: int) -> str:
        """Only the last `limit` characters of a reply are kept. The reader should see that it began earlier."""
        reply = self.last_reply or ""
        return one_line(f"…{reply}" if reply and len(reply) >= limit else reply)

    def as_public(self) -> Json:
        """As corrections.json has it, with the call as one line of text."""
        public = {name: value for name, value in asdict(self).items() if name != "stopped_by"}
        return public | {"last_action": self.last_action and str(self.last_action)}


def list_candidates(inputs: Iterable[OwnerInput], scores: Scores, text_limit: int) -> list[Candidate]:
    """One for each score, oldest first."""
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
            context, score = (event.last_action, event.last_reply), scores[event.id]
            candidates[event.id] = Candidate(
                *(event.id, event.session, event.at, event.kind, text, *context, score.points, score.signals),
                prompt_id=score.prompt_id,
                process=score.process,
                stopped_by=event.stopped_by,
            )
            if event.kind == "interruption" or (event.kind == "denial" and not text):
                unexplained.append(candidates[event.id])
    return sorted(candidates.values(), key=lambda candidate: candidate.at)


def long_words(inputs: Iterable[OwnerInput], scores: Scores, text_limit: int) -> dict[str, str]:
    """By a candidate's id: all that the owner wrote, where the candidate has only its beginning."""
    whole = list_candidates(inputs, scores, sys.maxsize)
    return {it.id: it.owner_words for it in whole if len(it.owner_words) > text_limit}


def by_strength(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The likeliest to be about how the agent works first, then by score; equal ones keep their order."""
    return sorted(candidates, key=lambda candidate: (-candidate.process, -candidate.score))


def strongest(candidates: Iterable[Candidate], limit: int | None = None) -> list[Candidate]:
    """As `by_strength`, but the same words count once a session, as when one prompt explains two denials."""
    distinct: dict[tuple[str, str], Candidate] = {}
    for candidate in by_strength(candidates):
        if len(distinct) == limit:
            break
        distinct.setdefault((candidate.session, candidate.owner_words or candidate.id), candidate)
    return list(distinct.values())
