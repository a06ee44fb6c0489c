"""Tells the requests among the things that the owner keeps typing.

A request is a step of work with a word beside it, a long sentence that is pasted again and again, or a short prompt
that comes back word for word.
"""

import re
from statistics import fmean

from msgspec import Struct

from harness_retro.findings.rule import Observed
from harness_retro.findings.themes import LONG_CLAUSE, Mark, Theme, Themes, near_pairs

# Two terms belong together up to this far apart.
_REACH = 2
# Of the terms of a request's clauses, this share are steps or recur. In talk about the project fewer are.
_TO_THE_POINT = 0.4
# Beside a word that is no step, this share must be steps.
_STEPS_BESIDE_A_WORD = 0.35
# This share of such a word's whole use must fall to the request: beside a step, and beside another word.
_BOUND_TO_A_STEP, _BOUND_TO_A_WORD = 0.3, 0.6
_SESSIONS_WITHOUT_AN_ORDER = 4
# Fewer prompts must have this share of their terms in common.
_PROMPTS_IN_ANY_WORDS, _NEARLY_THE_SAME = 4, 0.7
# Characters of a prompt in which a pasted request begins.
_OPENING = 200
_REVIEW_COMMENTS = ("comment", "review")
# Each of these steps is routine, but the chain of them is worth a command.
SHIPPING, _SESSIONS_OF_SHIPPING = ("commit", "pr"), 5
_CHECKS = {"build", "ci", "deploy", "e2e", "lint", "test"}
# Such work is done once. If it is asked for again, that is a new try and no routine.
_A_TASK = re.compile(r"(?:please )?(?:add|fix|implement|make|work|добавь|исправь|сделай)\b", re.IGNORECASE)


class RequestWords(Struct, frozen=True):
    """Names of steps, by language. language/words/en.yaml explains each list."""

    alone: dict[str, list[str]]
    open: dict[str, list[str]]
    routine: dict[str, list[str]]
    manners: dict[str, list[str]]


class Requests:
    def __init__(self, observed: Observed) -> None:
        words, self._steps = observed.settings.get("findings.requests", RequestWords), observed.vocabulary.steps
        self._alone, self._open, self.routine, self.manners = (
            {step for steps in languages.values() for step in steps}
            for languages in (words.alone, words.open, words.routine, words.manners)
        )
        self._verbs = self._open | {"create", "fix"}
        self.themes = Themes(observed.speech, self._marks, implied={SHIPPING: ("pr",), _REVIEW_COMMENTS: ("comment",)})

    def _marks(self, terms: list[str]) -> list[Mark]:
        opening = set(terms[:LONG_CLAUSE])
        marks: list[Mark] = [tuple(sorted(opening))] if len(opening) > 2 and not opening <= self.routine else []
        if not (steps := self._steps.intersection(terms)):
            return marks
        marks += [(step,) for step in steps & self._alone]
        if "fail" in steps:
            marks += [tuple(sorted((check, "fail"))) for check in steps & _CHECKS]
        if "pr" in steps and not steps.isdisjoint(("commit", "push")):
            marks.append(SHIPPING)
        if "comment" in steps and not steps.isdisjoint(("review", "fix", "check")):
            marks.append(_REVIEW_COMMENTS)
        marks += near_pairs(["" if term in steps else term for term in terms], 1)
        if not steps.isdisjoint(self._verbs):
            marks += [pair for pair in near_pairs(terms, _REACH) if self._is_a_request(*pair)]
        return marks

    def _is_a_request(self, first: str, second: str) -> bool:
        if first not in self._verbs and second not in self._verbs:
            return False
        if (pair := {first, second}) <= self._steps:
            return not pair <= self.routine and pair.isdisjoint(("fail", "comment"))
        return not pair.isdisjoint(self._open)

    def is_telling(self, theme: Theme) -> bool:
        def share_of(terms: set[str]) -> float:
            return fmean(sum(map(terms.__contains__, it.terms)) / len(it.terms) for it in theme.clauses)

        if len(theme.mark) > 2:
            if not (theme.is_long or self._needs_all_its_words(theme)):
                return False
            # Text that is pasted as material, such as a log or a letter, comes after the owner's own words.
            return all(it.text[:30] in it.prompt.text[:_OPENING] for it in theme.clauses)
        if theme.mark == SHIPPING and theme.sessions < _SESSIONS_OF_SHIPPING:
            return False
        if len(theme.clauses) < _PROMPTS_IN_ANY_WORDS and share_of(set(theme.common_terms)) < _NEARLY_THE_SAME:
            return False
        words, is_an_order = set(theme.mark) - self._steps, self._is_an_order(theme)
        bound = max((self.themes.share_of(word, theme) for word in words), default=1)
        if bound < (_BOUND_TO_A_WORD if len(words) > 1 else _BOUND_TO_A_STEP):
            return False
        if is_an_order or (len(theme.mark) > 1 and theme.sessions < _SESSIONS_WITHOUT_AN_ORDER):
            return is_an_order
        if words:
            return share_of(self._steps) >= (_STEPS_BESIDE_A_WORD if len(words) == 1 else _TO_THE_POINT)
        return share_of(self._steps.union(theme.common_terms)) >= _TO_THE_POINT

    def _needs_all_its_words(self, theme: Theme) -> bool:
        """For a short clause that recurs whole. A request of fewer words is better: it covers other wordings too."""
        terms = theme.clauses[0].terms
        is_a_report = "fail" in terms and terms[0] not in self._open
        if is_a_report or all(_A_TASK.match(it.text) for it in theme.clauses):
            return False
        fewer = (self.themes.recent(mark) for mark in self._marks(terms) if len(mark) <= 2)
        return not any(it.ids == theme.ids and self.is_telling(it) for it in fewer)

    def _is_an_order(self, theme: Theme) -> bool:
        """Whether most of its clauses begin with it, verb first: "use the staging database"."""
        mark, verbs = set(theme.mark), self._verbs.intersection(theme.mark)
        orders = sum(it.terms[0] in verbs and mark.issubset(it.terms[: _REACH + 1]) for it in theme.clauses)
        return 2 * orders > len(theme.clauses)

    def needed_in_a_line(self, theme: Theme) -> set[str]:
        """The terms that an instruction about it has. Routine steps stand in many lines, so they need more beside."""
        if self.routine.issuperset(theme.mark):
            return {*theme.mark, *theme.common_terms}
        in_all = set.intersection(*(set(it.terms) for it in theme.clauses)) - self._steps
        return {*theme.mark, *(in_all if "run" in theme.mark else ())}

    def is_a_manner(self, theme: Theme) -> bool:
        """To work on a branch is a manner, and to delete old ones is a chore."""
        if self._steps.isdisjoint(theme.mark):
            return any(not self._steps.isdisjoint(it.terms) for it in theme.clauses)
        if "agent" in theme.common_terms:
            return True
        return not self.manners.isdisjoint(theme.mark) and "delete" not in theme.mark
