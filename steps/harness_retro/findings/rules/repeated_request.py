"""The owner types the same request in session after session, such as "ff main and delete the old branches".

A request is a step of work with the word beside it, or a long sentence that is pasted again and again.
"""

from collections.abc import Iterator

from msgspec import Struct

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case, Code, Line, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.themes import Mark, Theme, Themes, Utterance, near_pairs
from harness_retro.measures import catalogue

# A clause with so many terms is never typed twice by chance.
_LONG_CLAUSE = 7
# Two terms belong together up to this far apart.
_REACH = 2
_LEAST_SESSIONS, _SHOWN = 3, 90


class RequestWords(Struct, frozen=True):
    """Names of steps, by language."""

    alone: dict[str, list[str]]
    routine: dict[str, list[str]]
    manners: dict[str, list[str]]


class _Requests:
    def __init__(self, observed: Observed) -> None:
        words, self._observed = observed.settings.get("findings.requests", RequestWords), observed
        self._alone, self._routine, self.manners = (
            {step for steps in languages.values() for step in steps}
            for languages in (words.alone, words.routine, words.manners)
        )
        self.dbg={}
        self._steps = observed.vocabulary.steps
        prompts = (Utterance(it.id, it.session, it.at, it.text) for it in observed.prompts)
        self.themes = Themes(prompts, observed.vocabulary, self._marks)

    def _marks(self, terms: list[str]) -> Iterator[Mark]:
        if len(terms) >= _LONG_CLAUSE:
            yield tuple(sorted(set(terms[:_LONG_CLAUSE])))
        if self._steps.isdisjoint(terms):
            return
        yield from ((term,) for term in self._alone.intersection(terms))
        for first, second in near_pairs(terms, _REACH):
            if (first in self._steps or second in self._steps) and not {first, second} <= self._routine:
                yield (first, second) if first < second else (second, first)

    def strength(self, theme: Theme) -> float:
        known = self._steps.union(theme.common_terms)
        self.dbg[theme.mark]=(round(sum(sum(t in known for t in it.terms) / len(it.terms) for it in theme.mentions)/len(theme.mentions),2), [round(self.themes.share_of(t, theme),2) for t in theme.mark if t not in self._steps][:1])
        if self.dbg[theme.mark][0]<.4 or (len(theme.mark)==2 and (self.dbg[theme.mark][1] or [1])[0]<.2): return 0
        return theme.sessions + len(theme.mentions) / 100 + 1000 * (len(theme.mark) > 2)


def find(observed: Observed) -> Iterator[Proposal]:
    requests, taken = _Requests(observed), set[str]()
    themes = requests.themes
    for theme in themes.widest(_LEAST_SESSIONS, requests.strength, taken):
        yield theme, themes.subject_of(theme)
