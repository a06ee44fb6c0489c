"""The owner's prompts, taken apart into clauses and terms."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain

from msgspec import Struct

from harness_retro.core.memo import key_of
from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case
from harness_retro.findings.grouping import QUOTE_LENGTH
from harness_retro.language.own_words import own_words
from harness_retro.language.terms import Vocabulary, clauses
from harness_retro.redaction.redactor import REDACTED
from harness_retro.transcripts.events import Prompt, SessionDigest

_REVIEW_LINK = re.compile(r"https?://[^\s#]{1,300}+#(?:pullrequestreview|discussion_r)\S*+")
# The folders of a path, a command's name and a mention of an agent: what these name is no wording of the owner's.
_NAMES = re.compile(
    r"""@"[^"]*+"|(?<!\S)(?:/|[\w-]++:)[\w:-]++(?!/)|(?<!\S)[^\s/]*+/(?>[^\s/]*+/)++""",
)
# A few words in backticks name a command or a file. More are pasted.
_SHORT_CODE = re.compile(r"(?<!`)`([^`\n]{1,40})`(?!`)")
# Characters. A longer prompt is a report or a specification, with the owner's own words at its ends.
_MOSTLY_PASTED, _OWN_AT_AN_END = 900, 250
_TOO_LONG_TO_RETYPE, _AT_ONCE = 150, timedelta(minutes=3)
# About a thousand prompts.
_RECENT_CLAUSES = 2000


class Clause(Struct, frozen=True, gc=False):
    prompt: Prompt
    text: str
    terms: list[str]

    def case(self, from_the_start: bool = False) -> Case:
        """A prompt that would be cut before the clause ends is quoted from the clause on."""
        it, start = self.prompt, max(0, self.prompt.text.find(self.text[:30]))
        start = 0 if from_the_start or start + min(len(self.text), 100) <= QUOTE_LENGTH else start
        return Case(it.session, it.at, id=it.id, quote=("… " if start else "") + shorten(it.text[start:], QUOTE_LENGTH))


# A prompt's clauses, each with its terms, which have spaces between them.
Parsed = list[tuple[str, str]]


class Speech:
    def __init__(
        self, sessions: Iterable[SessionDigest], vocabulary: Vocabulary, earlier: Mapping[bytes, Parsed]
    ) -> None:
        """`earlier` is `parsed` of the last run."""
        typed = (it for session in sessions for it in session.inputs if it.kind != "interruption" and it.text)
        self.vocabulary, self.parsed = vocabulary, dict[bytes, Parsed]()
        # Oldest first.
        self.clauses: list[Clause] = []
        for prompt in _without_resent(sorted(typed, key=lambda it: it.at)):
            key = key_of(f"{prompt.id} {prompt.text}".encode(errors="replace"))
            parsed = self.parsed[key] = earlier[key] if key in earlier else self._parse(prompt.text)
            self.clauses += [Clause(prompt, text, terms.split()) for text, terms in parsed]

    @cached_property
    def recent(self) -> list[Clause]:
        """Those in which themes are looked for. What none of them has is not worth mending any more."""
        return self.clauses[-_RECENT_CLAUSES:]

    @cached_property
    def spread(self) -> Counter[str]:
        """By term: the number of recent clauses that have it."""
        return Counter(chain.from_iterable([set(clause.terms) for clause in self.recent]))

    def _parse(self, prompt: str) -> Parsed:
        termed = ((text, self.vocabulary.terms(without_names(text))) for text in clauses(_own_text(prompt)))
        return [(text, " ".join(terms)) for text, terms in termed if terms]


def _without_resent(prompts: list[Prompt]) -> Iterator[Prompt]:
    """The same text was only sent again if it is in the same session, or is long and opens a new try at once."""
    seen, last = set[tuple[str, str]](), dict[str, str]()
    for it in prompts:
        before = last.get(it.text) if len(it.text) > _TOO_LONG_TO_RETYPE else None
        pause = datetime.fromisoformat(it.at) - datetime.fromisoformat(before) if before else None
        if (it.session, it.text) not in seen and not (pause and pause < _AT_ONCE):
            yield it
        seen.add((it.session, it.text))
        last[it.text] = it.at


def _own_text(prompt: str) -> str:
    text = _REVIEW_LINK.sub("review comments", prompt) if "#" in prompt else prompt
    own = own_words((_SHORT_CODE.sub(r"\1", text) if "`" in text else text).replace(REDACTED, " "))
    if len(own) <= _MOSTLY_PASTED:
        return own
    # The words at the cuts are dropped, since half a word may be another.
    return f"{own[:_OWN_AT_AN_END].rpartition(' ')[0]}\n{own[-_OWN_AT_AN_END:].partition(' ')[2]}"


def without_names(text: str) -> str:
    return _NAMES.sub(" ", text) if "/" in text or ":" in text or "@" in text else text
