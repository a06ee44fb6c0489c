"""Corrections that nobody has labelled say one thing in several sessions, such as "use pnpm, not npm".

Where they are not about how the agent works, the finding is that one part of the project keeps going wrong.
"""

from collections.abc import Iterator
from statistics import fmean

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case, Code, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.themes import Mark, Theme, Themes, near_pairs
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import Candidate

# From this mean probability on, a theme's corrections are about how the agent works.
_ABOUT_PROCESS = 0.25
# The model reads only English, and is shy of short prompts, so these signals in most of them show it too.
_SIGNS_OF_A_RULE = {"cites-instruction", "forbids", "redirects", "blames"}
# This share of a word's use must fall to the corrections: of a word alone, and of the rarer of two.
_BOUND_ALONE, _BOUND_IN_A_PAIR = 0.75, 0.5
# Trouble with a part of the project takes one report more to tell from chance.
_LEAST_REPORTS = 4
_SHORT, _REACH, _SHOWN = 2, 2, 100


class _Corrections:
    def __init__(self, observed: Observed, candidates: list[Candidate]) -> None:
        languages = observed.settings.get("findings.words.vague", dict[str, list[str]]).values()
        self._vague = {observed.vocabulary.term_of(word) for words in languages for word in words}
        self._candidates = {name: it for it in candidates for name in it.ids}
        self.themes = Themes(observed.speech, self._marks, self._candidates)

    def _marks(self, terms: list[str]) -> list[Mark]:
        telling = [term for term in terms if term not in self._vague]
        return [*zip(telling), *near_pairs(telling, _REACH)]

    def is_about_process(self, theme: Theme) -> bool:
        candidates = [self._candidates[it.prompt.id] for it in theme.clauses]
        worded_so = fmean(not _SIGNS_OF_A_RULE.isdisjoint(it.signals) for it in candidates)
        return fmean(it.process for it in candidates) >= _ABOUT_PROCESS or worded_so > 0.5

    def is_telling(self, theme: Theme) -> bool:
        """One word in common may be chance, so that counts only in short clauses about how the agent works."""
        bound = max(self.themes.share_of(term, theme) for term in theme.mark)
        if len(theme.mark) == 1:
            is_short = fmean(len(set(it.terms) - self._vague) for it in theme.clauses) <= _SHORT
            return bound >= _BOUND_ALONE and is_short and self.is_about_process(theme)
        return bound >= _BOUND_IN_A_PAIR and (self.is_about_process(theme) or len(theme.clauses) >= _LEAST_REPORTS)


def find(observed: Observed) -> Iterator[Proposal]:
    corrections = _Corrections(observed, observed.labelled.corrections.unlabelled)
    guidance = observed.guidance
    for subject, theme in corrections.themes.by_subject(corrections.is_telling, observed.subjects_of(_NAME)):
        if subject not in observed.subjects_of(_NAME) and observed.was_dealt_with(theme):
            continue
        cases, line = [it.case() for it in theme.by_typicality], guidance.line_about(theme.mark, theme.common_terms)
        later = [case for case in cases if line and case.at > (line.place.since or "")]
        values: Values = {
            "correction": Text(shorten(corrections.themes.gist(theme), _SHOWN)),
            "topic": Text(subject.replace("-", " ")),
            "file": Code(guidance.main_file),
            "since": len(later),
        }
        variant = f"{'' if corrections.is_about_process(theme) else 'topic'} {'written' if line else ''}"
        yield Proposal(cases, subject, values, variant, lines=[line] if line else [])


def _with_confirmed(observed: Observed, subjects: list[str]) -> dict[str, list[Case]]:
    """Labelling a correction does not make it happen less, so it must not lower the count."""
    labelled = observed.labelled.corrections
    themes = _Corrections(observed, labelled.unlabelled + labelled.confirmed).themes
    return {subject: [it.case() for it in themes.of_subject(subject).clauses] for subject in subjects}


_NAME = "repeated-correction"
RULE = Rule(
    find=find,
    each_case_costs="prompts",
    all_cases=_with_confirmed,
    per="prompt",
    shaped_by=(catalogue.candidates, "findings.words"),
    phrases={
        "title": "You keep correcting the agent: “{correction}”",
        "counts": "{count:prompt} in {sessions:session} look like this correction. Nobody has labelled them yet.",
        "example": "{when}",
        "note": "No line of the instructions has these words.",
        "change": "Add it to {file} as one line, with your reason.",
        "action": "Write down “{correction}”",
        "note/written": "The line below already speaks of it, yet you had to say it {since:time} after that came in.",
        "change/written": (
            "Words alone have not held. Enforce it with a hook or a permission rule, or move the line into the skill "
            "that is at work when it is broken."
        ),
        "action/written": "Enforce “{correction}”",
        "title/topic": "One thing keeps going wrong: “{topic}”",
        "counts/topic": "You reported trouble with it {count:time}, in {sessions:session}.",
        "change/topic": (
            "Write into {file} how it is meant to work and what broke it before, and have the agent add a test for it."
        ),
        "action/topic": "Write down the constraints of “{topic}”, and test them",
    },
)
