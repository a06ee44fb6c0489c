"""For the rules about what the owner keeps saying: finds the terms that prompts of several sessions have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case
from harness_retro.findings.grouping import QUOTE_LENGTH
from harness_retro.language.own_words import own_words
from harness_retro.language.terms import Vocabulary, clauses
from harness_retro.redaction.redactor import REDACTED

_REVIEW_LINK = re.compile(r"https?://[^\s#]{1,300}+#(?:pullrequestreview|discussion_r)\S*+")
# The folders of a path, a command's name and a mention of an agent: what these name is no wording of the owner's.
_NAMES = re.compile(r"""@"[^"]*+"|@\S*\(agent\)|(?<!\S)(?:/|[\w-]++:)[\w:-]++(?!/)|(?<!\S)[^\s/]*+/(?:[^\s/]*+/)++""")

_LEAST_SESSIONS, _MOST_THEMES = 3, 20

# Terms in alphabetical order: one, two that stand near each other, or all those of a long clause.
Mark = tuple[str, ...]
# Gives the marks that a clause with these terms has.
Marker = Callable[[list[str]], Iterable[Mark]]


class Utterance(NamedTuple):
    id: str
    session: str
    at: str
    text: str


class Mention(NamedTuple):
    utterance: Utterance
    clause: str
    terms: list[str]

    @property
    def case(self) -> Case:
        """A long prompt is quoted from the clause on."""
        it = self.utterance
        start = max(0, it.text.find(self.clause[:30])) if len(it.text) > QUOTE_LENGTH else 0
        return Case(it.session, it.at, id=it.id, quote=("… " if start else "") + shorten(it.text[start:], QUOTE_LENGTH))


class Theme(NamedTuple):
    mark: Mark
    # One for each utterance. The most typical comes first.
    mentions: list[Mention]

    @property
    def sessions(self) -> int:
        return len({it.utterance.session for it in self.mentions})

    @property
    def common_terms(self) -> list[str]:
        """Those that a third of its mentions have."""
        counts = Counter(term for it in self.mentions for term in dict.fromkeys(it.terms))
        return [term for term, count in counts.most_common() if 3 * count >= len(self.mentions)]


class Themes:
    def __init__(self, utterances: Iterable[Utterance], vocabulary: Vocabulary, marker: Marker) -> None:
        self._vocabulary = vocabulary
        self._mentions = defaultdict[Mark, dict[str, Mention]](dict)
        # By term: the number of clauses that have it.
        self._spread = Counter[str]()
        for it in utterances:
            for clause in clauses(own_words(_REVIEW_LINK.sub("review comments", it.text.replace(REDACTED, " ")))):
                mention = Mention(it, clause, vocabulary.terms(_NAMES.sub(" ", clause)))
                self._spread.update(set(mention.terms))
                for mark in marker(mention.terms):
                    self._mentions[mark].setdefault(it.id, mention)

    def share_of(self, term: str, theme: Theme) -> float:
        """How much of the term's use falls to the theme. A word of the project's own field is used everywhere."""
        return len(theme.mentions) / self._spread[term]

    def of_subject(self, subject: str) -> Theme:
        return self._theme(tuple(sorted(map(self._vocabulary.term_of, subject.split("-")))))

    def subject_of(self, theme: Theme) -> str:
        """The mark in the words and the order of its most typical mention, so that a key can be read."""
        words: dict[str, str] = {}
        for word in self._vocabulary.words(_NAMES.sub(" ", theme.mentions[0].clause)):
            if (term := self._vocabulary.term_of(word)) in theme.mark:
                words.setdefault(term, term if term in self._vocabulary.steps else word.partition("'")[0])
        return "-".join([*words.values(), *(term for term in theme.mark if term not in words)])

    def widest(self, is_telling: Callable[[Theme], bool], first: Iterable[Theme] = ()) -> Iterator[Theme]:
        """After `first`: long clauses, then those of the most sessions. One that repeats an earlier theme is left out."""
        often = (Theme(mark, list(it.values())) for mark, it in self._mentions.items() if len(it) >= _LEAST_SESSIONS)
        wide = [theme for theme in often if theme.sessions >= _LEAST_SESSIONS]
        wide.sort(key=lambda it: (len(it.mark) <= 2, -it.sessions, -len(it.mentions), it.mark))
        taken, by_term = set[str](), defaultdict[str, set[str]](set)

        def is_new(theme: Theme) -> bool:
            ids = self._mentions[theme.mark].keys()
            # With a term in common, a slight overlap shows that it is the same thing in other words.
            return 2 * len(ids & taken) < len(ids) and all(10 * len(ids & by_term[it]) < len(ids) for it in theme.mark)

        new = (self._theme(theme.mark) for theme in wide if is_new(theme) and is_telling(theme))
        for theme in chain(first, islice(new, _MOST_THEMES)):
            ids = {it.utterance.id for it in theme.mentions}
            taken |= ids
            for term in theme.mark:
                by_term[term] |= ids
            yield theme

    def _theme(self, mark: Mark) -> Theme:
        return Theme(mark, _by_typicality(list(self._mentions.get(mark, {}).values())))


def _by_typicality(mentions: Sequence[Mention]) -> list[Mention]:
    """A clause is typical if it has the terms that the others have, and few besides."""
    counts = Counter(term for it in mentions for term in set(it.terms))

    def typicality(mention: Mention) -> float:
        return sum(counts[term] / len(mentions) - 0.2 for term in dict.fromkeys(mention.terms))

    return sorted(mentions, key=lambda it: (-typicality(it), len(it.utterance.text)))


def near_pairs(terms: Sequence[str], reach: int) -> Iterator[tuple[str, str]]:
    """Each in the text's order."""
    for place, first in enumerate(terms):
        for second in terms[place + 1 : place + 1 + reach]:
            if first != second:
                yield first, second
