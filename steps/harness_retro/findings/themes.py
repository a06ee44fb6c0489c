"""For the rules about what the owner keeps saying: finds the terms that prompts of several sessions have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from msgspec import Struct

from harness_retro.findings.speech import Clause, Speech, without_names

# Terms in alphabetical order: one, two that stand near each other, or those that a clause begins with.
Mark = tuple[str, ...]
# Gives the marks that a clause with these terms has.
Marker = Callable[[list[str]], Iterable[Mark]]

# So many terms of a clause make a mark. With all but one of them different, nobody types it twice by chance.
LONG_CLAUSE = 7
_LEAST_SESSIONS, _MOST_THEMES = 3, 8
_BETWEEN_PARTS = re.compile(r"(,\s+|\s+(?:and then|then|and|и|потом)\s+|\s+-\s+|\s+\(|\)\s*)")
# In choosing a typical clause, where a term that all the clauses have counts for 1.
_COST_OF_A_TERM, _COST_OF_A_CHARACTER = 0.2, 0.006
_BEST_LENGTH, _TRIED_FOR_A_GIST = 40, 8


class Theme(Struct, frozen=True, dict=True):
    mark: Mark
    # One for each prompt.
    clauses: list[Clause]

    @property
    def is_long(self) -> bool:
        return len(self.mark) >= LONG_CLAUSE - 1

    @cached_property
    def sessions(self) -> int:
        return len({it.prompt.session for it in self.clauses})

    @cached_property
    def ids(self) -> set[str]:
        return {it.prompt.id for it in self.clauses}

    @cached_property
    def common_terms(self) -> list[str]:
        """Those that a third of its clauses have, the commonest first."""
        return [term for term, count in self._counts.most_common() if 3 * count >= len(self.clauses) and count > 1]

    @cached_property
    def by_typicality(self) -> list[Clause]:
        return sorted(self.clauses, key=lambda it: (-self.typicality(it.text, it.terms), len(it.prompt.text)))

    def typicality(self, text: str, terms: list[str]) -> float:
        """A text is typical if it has the terms that the theme's clauses have, and few words besides."""
        shared = sum(self._counts[it] / len(self.clauses) - _COST_OF_A_TERM for it in dict.fromkeys(terms))
        return round(shared - abs(len(text) - _BEST_LENGTH) * _COST_OF_A_CHARACTER, 6)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(term for it in self.clauses for term in dict.fromkeys(it.terms))


class Themes:
    """Themes are chosen among the recent clauses, and then counted over all."""

    def __init__(
        self,
        speech: Speech,
        marker: Marker,
        prompt_ids: Container[str] | None = None,
        implied: Mapping[Mark, Mark] | None = None,
    ) -> None:
        """With `prompt_ids`, only those prompts count.

        A clause has all the terms of its marks. For a mark in `implied`, it is sure to have only those given there.
        """
        self._implied = implied or {}
        self._speech, self._vocabulary, self._marker, self._prompt_ids = speech, speech.vocabulary, marker, prompt_ids

    def _own(self, clauses: list[Clause]) -> list[Clause]:
        return clauses if (ids := self._prompt_ids) is None else [it for it in clauses if it.prompt.id in ids]

    @cached_property
    def _all(self) -> list[Clause]:
        return self._own(self._speech.clauses)

    @cached_property
    def _recent(self) -> dict[Mark, list[Clause]]:
        by_mark = defaultdict[Mark, list[Clause]](list)
        for clause in self._own(self._speech.recent):
            for mark in self._marker(clause.terms):
                by_mark[mark].append(clause)
        return by_mark

    def of_subject(self, subject: str) -> Theme:
        return self._whole(tuple(sorted(map(self._vocabulary.term_of, subject.split("-")))))

    def recent(self, mark: Mark) -> Theme:
        return _theme(mark, self._recent.get(mark, []))

    def _whole(self, mark: Mark) -> Theme:
        likely = self._all
        for term in self._implied.get(mark, mark):
            likely = [it for it in likely if term in it.terms]
        return _theme(mark, [it for it in likely if mark in self._marker(it.terms)])

    def by_subject(self, is_telling: Callable[[Theme], bool], numbered: Iterable[str]) -> Iterator[tuple[str, Theme]]:
        """The numbered ones first, so that they keep their keys. Then long clauses, then those of the most sessions.

        A new theme that only repeats an earlier one is left out.
        """
        often = ((mark, found) for mark, found in self._recent.items() if len(found) >= _LEAST_SESSIONS)
        sessions = {mark: len({it.prompt.session for it in found}) for mark, found in often}
        marks = [mark for mark, count in sessions.items() if count >= _LEAST_SESSIONS]
        marks.sort(key=lambda it: (len(it) < LONG_CLAUSE - 1, -sessions[it], -len(self._recent[it]), -len(it), it))
        wide = map(self.recent, marks)
        taken, by_term = set[str](), defaultdict[str, set[str]](set)

        def is_new(theme: Theme) -> bool:
            # With a term in common, a slight overlap shows that it is the same thing in other words.
            overlaps = [2 * len(theme.ids & taken), *(10 * len(theme.ids & by_term[it]) for it in theme.mark)]
            return max(overlaps) < len(theme.ids)

        def take(theme: Theme) -> Theme:
            for ids in (taken, *(by_term[term] for term in theme.mark)):
                ids |= theme.ids
            return theme

        for subject in numbered:
            if (theme := self.of_subject(subject)).clauses:
                yield subject, take(theme)
        for theme in islice((it for it in wide if is_new(it) and is_telling(it)), _MOST_THEMES):
            whole = take(theme if len(self._speech.recent) == len(self._speech.clauses) else self._whole(theme.mark))
            yield "-".join(self.words_for(theme.mark, theme.by_typicality[0])), whole

    def words_for(self, terms: Collection[str], clause: Clause) -> list[str]:
        """The terms as the clause words and orders them, so that a key can be read."""
        words: dict[str, str] = {}
        for word in self._vocabulary.words(without_names(clause.text)):
            if (term := self._vocabulary.term_of(word)) in terms:
                words.setdefault(term, term if term in self._vocabulary.steps else word.partition("'")[0])
        return [*words.values(), *(term for term in terms if term not in words)]

    def share_of(self, term: str, theme: Theme) -> float:
        """How much of the term's use falls to the theme. A word of the project's own field is used everywhere."""
        return len(theme.clauses) / max(1, self._speech.spread[term])

    def gist(self, theme: Theme) -> str:
        """The most typical stretch of its clauses, for a title."""
        stretches = (self._stretch(it.text, theme) for it in theme.by_typicality[:_TRIED_FOR_A_GIST])
        return max(stretches, key=lambda text: theme.typicality(text, self._vocabulary.terms(text)))

    def _stretch(self, clause: str, theme: Theme) -> str:
        """The clause less the parts at both ends that have none of the mark's terms and few common ones."""
        parts, common = _BETWEEN_PARTS.split(clause), set(theme.common_terms)

        def is_telling(terms: list[str]) -> bool:
            return not set(theme.mark).isdisjoint(terms) or 2 * len(common.intersection(terms)) >= max(1, len(terms))

        telling = [place for place, part in enumerate(parts) if is_telling(self._vocabulary.terms(part))]
        text = "".join(parts[telling[0] : telling[-1] + 1] if telling else parts)
        return self._vocabulary.without_opening(text + ")" * (text.count("(") > text.count(")")))


def _theme(mark: Mark, clauses: list[Clause]) -> Theme:
    first_of_each = {it.prompt.id: it for it in reversed(clauses)}
    return Theme(mark, list(first_of_each.values()))


def near_pairs(terms: Sequence[str], reach: int) -> list[tuple[str, str]]:
    """Each in alphabetical order. An empty term keeps its neighbours apart, and is in no pair."""
    return [
        (first, second) if first < second else (second, first)
        for distance in range(1, reach + 1)
        for first, second in zip(terms, terms[distance:], strict=False)
        if first and second and first != second
    ]
