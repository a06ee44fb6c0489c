"""Corrections that nobody has labelled say one thing in several sessions, such as "use pnpm, not npm".

Where they are not about how the agent works, the finding is that one part of the project keeps going wrong.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from harness_retro.core.text import shorten
from harness_retro.findings import patching
from harness_retro.findings.finding import Case, Code, Line, Proposal, Text, Values
from harness_retro.findings.guidance import Guidance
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
# Trouble with a part of the project takes more sessions to tell from the bugs of a feature being built.
_SESSIONS_OF_REPORTS = 4
# These forms lay down a rule. A short prompt in one of them is a correction, whatever the detector makes of it.
_A_RULE = re.compile(
    r"(?:(?:no|nope|again|wait|please|нет)\W+)?"
    r"(?:don['’]?t|do not|never|always|stop \w+ing|you forgot|you skipped|i (?:already )?told you"
    r"|use\b.+\b(?:not|instead)|никогда|всегда|перестань|ты забыла?|используй\b.+\b(?:не|вместо))\b",
    re.IGNORECASE,
)
# These have such a form, and only let the agent go on.
_A_RELEASE = re.compile(r"\bnever ?mind\b|n(?:['’]?t|ot) (?:worry|bother|care|know|mind|stop)\b", re.IGNORECASE)
# "Check the logs for errors" speaks of trouble, but is a request.
_ERRANDS = ("check", "review", "run")
_SHORT, _REACH, _SHOWN = 2, 2, 100


class _Corrections:
    def __init__(self, observed: Observed, candidates: list[Candidate]) -> None:
        languages = observed.settings.get("findings.words.vague", dict[str, list[str]]).values()
        self._vague = {observed.vocabulary.term_of(word) for words in languages for word in words}
        self._candidates = {name: it for it in candidates for name in it.ids}
        known = {name for it in observed.labelled.corrections.all for name in it.ids}
        short = (it.prompt for it in observed.speech.clauses if len(it.prompt.text) <= _SHOWN)
        rules = {it.id for it in short if it.id not in known and _is_a_rule(it.text)}
        self.themes = Themes(observed.speech, self._marks, rules.union(self._candidates))

    def _marks(self, terms: list[str]) -> list[Mark]:
        telling = [term for term in terms if term not in self._vague]
        return [*zip(telling), *near_pairs(telling, _REACH)]

    def is_about_process(self, theme: Theme) -> bool:
        candidates = [self._candidates.get(it.prompt.id) for it in theme.clauses]
        worded_so = fmean(
            it is None or _is_a_rule(clause.text) or not _SIGNS_OF_A_RULE.isdisjoint(it.signals)
            for it, clause in zip(candidates, theme.clauses, strict=True)
        )
        return fmean(it.process if it else 0 for it in candidates) >= _ABOUT_PROCESS or worded_so > 0.5

    def line_about(self, theme: Theme, guidance: Guidance) -> Line | None:
        """A line that says to use pnpm speaks of "use pnpm, not npm", though it has only one of the two names."""
        line = guidance.line_about(theme.mark, [it for it in theme.common_terms if it not in self._vague])
        used = (term for it in theme.by_typicality for verb, term in pairwise(it.terms) if verb == "use")
        lines = (guidance.line_about([term]) for term in dict.fromkeys(used) if term in theme.mark)
        return line or next(filter(None, lines), None)

    def is_telling(self, theme: Theme) -> bool:
        """One word in common may be chance, so that counts only in short clauses about how the agent works."""
        if all(_A_RELEASE.search(it.text) for it in theme.clauses):
            return False
        bound = max(self.themes.share_of(term, theme) for term in theme.mark)
        if len(theme.mark) == 1:
            is_short = fmean(len(set(it.terms) - self._vague) for it in theme.clauses) <= _SHORT
            return bound >= _BOUND_ALONE and is_short and self.is_about_process(theme)
        reporting = {it.prompt.session for it in theme.clauses if it.terms[0] not in _ERRANDS}
        return bound >= _BOUND_IN_A_PAIR and (self.is_about_process(theme) or len(reporting) >= _SESSIONS_OF_REPORTS)


def _is_a_rule(text: str) -> bool:
    return _A_RULE.match(text) is not None


def find(observed: Observed) -> Iterator[Proposal]:
    corrections = _Corrections(observed, observed.labelled.corrections.unlabelled)
    guidance, numbered = observed.guidance, observed.subjects_of("repeated-correction")
    for subject, theme in corrections.themes.by_subject(corrections.is_telling, numbered):
        if subject not in numbered and observed.was_dealt_with(theme):
            continue
        cases, line = [it.case() for it in theme.by_typicality], corrections.line_about(theme, guidance)
        later = [case for case in cases if line and case.at > (line.place.since or "")]
        values: Values = {
            "correction": Text(shorten(corrections.themes.gist(theme), _SHOWN)),
            "topic": Text(subject.replace("-", " ")),
            "file": Code(guidance.main_file),
            "since": len(later),
        }
        written = "written" if later else "written-since" if line else ""
        variant = f"{'' if corrections.is_about_process(theme) else 'topic'} {written}"
        words = "" if variant.strip() else corrections.themes.gist(theme)
        edits = patching.adding_a_line(observed, guidance.main_file, "line", correction=words)
        yield Proposal(cases, subject, values, variant, lines=[line] if line else [], edits=edits)


def _with_confirmed(observed: Observed, subjects: list[str]) -> dict[str, list[Case]]:
    """Labelling a correction does not make it happen less, so it must not lower the count."""
    labelled = observed.labelled.corrections
    themes = _Corrections(observed, labelled.unlabelled + labelled.confirmed).themes
    return {subject: [it.case() for it in themes.of_subject(subject).clauses] for subject in subjects}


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
        "line": "The user has had to say this several times: “{correction}”",
        "note/written": "The line below already speaks of it, yet you had to say it {since:time} after that came in.",
        "change/written": (
            "Words alone have not held. Enforce it with a hook or a permission rule, or move the line into the skill "
            "that is at work when it is broken."
        ),
        "action/written": "Enforce “{correction}”",
        "note/written-since": "The line below came in after you last said it.",
        "change/written-since": "Check that this line says what you kept saying. The next retro shows if it holds.",
        "title/topic": "One thing keeps going wrong: “{topic}”",
        "counts/topic": "You reported trouble with it {count:time}, in {sessions:session}.",
        "change/topic": (
            "Write into {file} how it is meant to work and what broke it before, and have the agent add a test for it."
        ),
        "action/topic": "Write down the constraints of “{topic}”, and test them",
    },
)
