"""The owner types the same request in session after session, such as "ff main and delete the old branches".

A request is a step of work with a word beside it, or a long sentence that is pasted again and again.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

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
# Of the terms of a request's clauses, this share are steps or recur. In talk about the project fewer are.
_TO_THE_POINT = 0.4
# With a word that is no step, more is asked: so many sessions, this share of steps in its clauses, and this share of
# the word's whole use.
_SESSIONS_FOR_A_WORD, _STEPS_BESIDE_A_WORD, _BOUND_TO_A_STEP, _BOUND_TO_A_WORD = 4, 0.35, 0.3, 0.6
_REVIEW_COMMENTS = ("comment", "review")
_CHECKS = {"build", "ci", "deploy", "e2e", "lint", "test"}
_SHOWN = 100


class RequestWords(Struct, frozen=True):
    """Names of steps, by language. language/words/en.yaml explains each list."""

    alone: dict[str, list[str]]
    open: dict[str, list[str]]
    routine: dict[str, list[str]]
    manners: dict[str, list[str]]


class _Requests:
    def __init__(self, observed: Observed) -> None:
        words, self._steps = observed.settings.get("findings.requests", RequestWords), observed.vocabulary.steps
        self._alone, self._open, self._routine, self.manners = (
            {step for steps in languages.values() for step in steps}
            for languages in (words.alone, words.open, words.routine, words.manners)
        )
        prompts = (Utterance(it.id, it.session, it.at, it.text) for it in observed.prompts)
        self.themes = Themes(prompts, observed.vocabulary, self._marks)

    def _marks(self, terms: list[str]) -> Iterator[Mark]:
        if len(terms) >= _LONG_CLAUSE:
            yield tuple(sorted(set(terms[:_LONG_CLAUSE])))
        if not (steps := self._steps.intersection(terms)):
            return
        yield from ((step,) for step in steps & self._alone)
        if "fail" in steps:
            yield from (tuple(sorted((check, "fail"))) for check in steps & _CHECKS)
        if "comment" in steps and not steps.isdisjoint(("review", "fix", "check")):
            yield _REVIEW_COMMENTS
        pairs = [pair for pair in near_pairs(terms, _REACH) if self._is_a_request(set(pair))]
        pairs += [pair for pair in pairwise(terms) if steps.isdisjoint(pair) and pair[0] != pair[1]]
        yield from (tuple(sorted(pair)) for pair in pairs)

    def _is_a_request(self, pair: set[str]) -> bool:
        if pair <= self._steps:
            has_a_verb = not (pair.isdisjoint(self._open) and pair.isdisjoint(("create", "fix")))
            return has_a_verb and not pair <= self._routine and pair.isdisjoint(("fail", "comment"))
        return not pair.isdisjoint(self._open)

    def is_telling(self, theme: Theme) -> bool:
        def share_of(terms: set[str]) -> float:
            return fmean(sum(map(terms.__contains__, it.terms)) / len(it.terms) for it in theme.mentions)

        if len(theme.mark) > 2:
            return share_of(self._steps) > 0
        if words := set(theme.mark) - self._steps:
            bound = max(self.themes.share_of(word, theme) for word in words)
            is_bound = bound >= (_BOUND_TO_A_STEP if len(words) == 1 else _BOUND_TO_A_WORD)
            least = _STEPS_BESIDE_A_WORD if len(words) == 1 else _TO_THE_POINT
            return is_bound and theme.sessions >= _SESSIONS_FOR_A_WORD and share_of(self._steps) >= least
        return share_of(self._steps.union(theme.common_terms)) >= _TO_THE_POINT


def find(observed: Observed) -> Iterator[Proposal]:
    """Requests that have a number come first, so that they keep their keys."""
    requests = _Requests(observed)
    numbered = {it: requests.themes.of_subject(it) for it in observed.subjects_of("repeated-request")}
    subjects = {theme.mark: subject for subject, theme in numbered.items()}
    for theme in requests.themes.widest(requests.is_telling, [it for it in numbered.values() if it.mentions]):
        subject = subjects.get(theme.mark) or requests.themes.subject_of(theme)
        yield _proposal(subject, theme, not requests.manners.isdisjoint(theme.common_terms), observed)


def _proposal(subject: str, theme: Theme, is_a_manner: bool, observed: Observed) -> Proposal:
    guidance, cases, typical = observed.guidance, [it.case for it in theme.mentions], theme.mentions[0]
    is_pasted = len(theme.mark) > 2
    values: Values = {
        "request": Text(shorten(typical.utterance.text if is_pasted else typical.clause, _SHOWN)),
        "file": Code(guidance.main_file),
        "new_command": Code(f".claude/commands/{'-'.join(subject.split('-')[:3]).replace('_', '-')}.md"),
    }
    if is_pasted or "fail" in theme.mark:
        return Proposal(cases, subject, values, "pasted" if is_pasted else "failure")
    if line := guidance.line_about(theme.mark, theme.common_terms):
        values["since"] = sum(case.at > (line.place.since or "") for case in cases)
    if command := guidance.command_for(theme.mark):
        values |= {"command": Code(f"/{command.name}"), "uses": _uses(command.name, cases, observed)}
        return Proposal(cases, subject, values, "command", lines=[Line(command.place, command.description)])
    variant = f"{'written' if line else ''} {'manner' if is_a_manner else ''}"
    return Proposal(cases, subject, values, variant, lines=[line] if line else [])


def _uses(command: str, cases: list[Case], observed: Observed) -> int:
    """In how many of the cases' sessions it ran."""
    asking = {case.session for case in cases}
    return sum(session.id in asking and command in session.skills for session in observed.sessions)


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    per="prompt",
    shaped_by=(catalogue.prompts, "findings.words", "findings.requests"),
    phrases={
        "title": "You keep asking: “{request}”",
        "counts": "You typed this, in one wording or another, {count:time} in {sessions:session}.",
        "example": "{when}",
        "note": "No instruction or command of the harness covers it.",
        "change": (
            "Make it a command: write the steps into {new_command}. If it is always due at the same point, name that "
            "point in {file} instead, and the agent will do it unasked."
        ),
        "action": "Make “{request}” a command",
        "change/manner": "Make it the default: add a line to {file} that says so, and for which kind of task it holds.",
        "action/manner": "Make “{request}” the default",
        "note/written": "That line touches on it, yet you had to ask {since:time} after it came in.",
        "change/written": (
            "Reword that line as an order with its moment: when the agent is to do this unasked, and with which "
            "command. If it says so already, make it a step of the skill that ends a task."
        ),
        "action/written": "Have the agent do “{request}” unasked",
        "note/command": "The harness has {command} for this. It ran in {uses} of these {sessions:session}.",
        "change/command": (
            "Add a line to {file} that says when {command} is to be run unasked, and put into it whatever you still "
            "add by hand."
        ),
        "action/command": "Have {command} run unasked",
        "title/pasted": "You keep pasting one prompt: “{request}”",
        "counts/pasted": "You sent nearly the same text {count:time}, in {sessions:session}.",
        "note/pasted": "",
        "change/pasted": "Save it as {new_command}, with `$ARGUMENTS` for the part that changes.",
        "action/pasted": "Turn the pasted prompt into a command",
        "title/failure": "You keep reporting a failure that the agent could have seen: “{request}”",
        "counts/failure": "You reported it {count:time}, in {sessions:session}.",
        "note/failure": "",
        "change/failure": (
            "Name the command that runs this check in {file}, and say that work is not handed back or pushed until "
            "it passes. A `Stop` or pre-push hook can enforce that."
        ),
        "action/failure": "Have the agent run the check itself before it hands work back",
    },
)
