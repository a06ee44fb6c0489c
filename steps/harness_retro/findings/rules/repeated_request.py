"""The owner types the same request in session after session, such as "ff main and delete the old branches".

A request is a step of work with a word beside it, a long sentence that is pasted again and again, or a short prompt
that comes back word for word.
"""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from msgspec import Struct

from harness_retro.core.text import shorten
from harness_retro.findings.finding import Case, Code, Line, Listed, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.themes import LONG_CLAUSE, Mark, Theme, Themes, near_pairs
from harness_retro.measures import catalogue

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
_SHIPPING, _SESSIONS_OF_SHIPPING = ("commit", "pr"), 5
_CHECKS = {"build", "ci", "deploy", "e2e", "lint", "test"}
# Such work is done once. If it is asked for again, that is a new try and no routine.
_A_TASK = re.compile(r"(?:please )?(?:add|fix|implement|make|work|добавь|исправь|сделай)\b", re.IGNORECASE)
_MODEL = "model_name"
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
        self._alone, self._open, self.routine, self.manners = (
            {step for steps in languages.values() for step in steps}
            for languages in (words.alone, words.open, words.routine, words.manners)
        )
        self._verbs = self._open | {"create", "fix"}
        self.themes = Themes(observed.speech, self._marks)

    def _marks(self, terms: list[str]) -> list[Mark]:
        opening = set(terms[:LONG_CLAUSE])
        marks: list[Mark] = [tuple(sorted(opening))] if len(opening) > 2 and not opening <= self.routine else []
        if not (steps := self._steps.intersection(terms)):
            return marks
        marks += [(step,) for step in steps & self._alone]
        if "fail" in steps:
            marks += [tuple(sorted((check, "fail"))) for check in steps & _CHECKS]
        if "pr" in steps and not steps.isdisjoint(("commit", "push")):
            marks.append(_SHIPPING)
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
        if theme.mark == _SHIPPING and theme.sessions < _SESSIONS_OF_SHIPPING:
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
        fewer = (self.themes.of_subject("-".join(mark)) for mark in self._marks(terms) if len(mark) <= 2)
        return not any(it.ids == theme.ids and self.is_telling(it) for it in fewer)

    def _is_an_order(self, theme: Theme) -> bool:
        """Whether most of its clauses begin with it, verb first: "use the staging database"."""
        mark, verbs = set(theme.mark), self._verbs.intersection(theme.mark)
        orders = sum(it.terms[0] in verbs and mark.issubset(it.terms[: _REACH + 1]) for it in theme.clauses)
        return 2 * orders > len(theme.clauses)

    def is_a_manner(self, theme: Theme) -> bool:
        """To work on a branch is a manner, and to delete old ones is a chore."""
        if self._steps.isdisjoint(theme.mark):
            return any(not self._steps.isdisjoint(it.terms) for it in theme.clauses)
        return not self.manners.isdisjoint(theme.mark) and "delete" not in theme.mark


def find(observed: Observed) -> Iterator[Proposal]:
    requests, numbered = _Requests(observed), observed.subjects_of("repeated-request")
    for subject, theme in requests.themes.by_subject(requests.is_telling, numbered):
        if subject in numbered or not observed.was_dealt_with(theme):
            yield _proposal(subject, theme, requests, observed)


def _proposal(subject: str, theme: Theme, requests: _Requests, observed: Observed) -> Proposal:
    guidance, is_pasted, typical = observed.guidance, theme.is_long, theme.by_typicality[0]
    cases = [it.case(from_the_start=is_pasted) for it in theme.by_typicality]
    naming = observed.vocabulary.terms(typical.prompt.text) if is_pasted else [*theme.mark, *theme.common_terms]
    name = requests.themes.words_for(list(dict.fromkeys(naming))[:2], typical)
    values: Values = {
        "request": Text(shorten(typical.prompt.text if is_pasted else requests.themes.gist(theme), _SHOWN)),
        "file": Code(guidance.main_file),
        "new_command": Code(f".claude/commands/{'-'.join(name)}.md"),
    }
    if is_pasted or ("fail" in theme.mark and len(theme.mark) == 2):
        return Proposal(cases, subject, values, "pasted" if is_pasted else "failure")
    if command := _command_for(theme, requests, observed):
        values |= {"command": Code(f"/{command}"), "uses": _uses(command, cases, observed)}
        document = guidance.named(command)
        return Proposal(cases, subject, values, "command", lines=[Line(document.place)] if document else [])
    variants = []
    if theme.mark == (_MODEL,):
        variants.append("models")
        values["models"] = Listed(
            "findings.times", [{"name": Code(it), "times": times} for it, times in _models(theme, observed)]
        )
    if line := guidance.line_about(theme.mark, theme.common_terms):
        values["since"] = sum(case.at > (line.place.since or "") for case in cases)
        written = "written" if values["since"] else "written-since"
        variants.append(written if guidance.is_loaded(line) else "unloaded")
    if requests.is_a_manner(theme):
        variants.append("manner")
    return Proposal(cases, subject, values, " ".join(variants), lines=[line] if line else [])


def _models(theme: Theme, observed: Observed) -> list[tuple[str, int]]:
    """How often each model is named."""
    words = (word for it in theme.clauses for word in dict.fromkeys(observed.vocabulary.words(it.text)))
    return Counter(word for word in words if observed.vocabulary.term_of(word) == _MODEL).most_common()


def _command_for(theme: Theme, requests: _Requests, observed: Observed) -> str:
    """One that the owner often names in asking, else the harness's own, else one that sessions were offered."""
    own = [it.name for it in observed.guidance.documents if it.kind in ("skill", "command") and "-" in it.name]
    named = Counter(name for it in theme.clauses for name in own if name in it.prompt.text).most_common(1)
    if named and named[0][1] >= max(2, len(theme.clauses) / 6):
        return named[0][0]
    if command := observed.guidance.command_for(theme.mark, theme.common_terms, requests.routine):
        return command
    wanted, terms = set(theme.mark) - requests.routine, observed.vocabulary.terms
    return next((it for it in observed.offered_skills if set(terms(_short(it))) == wanted), "")


def _uses(command: str, cases: list[Case], observed: Observed) -> int:
    """In how many of the cases' sessions it ran."""
    asking = {case.session for case in cases}
    used = (it.id for it in observed.sessions for name in it.skills if _short(name) == _short(command))
    return len(asking.intersection(used))


def _short(skill: str) -> str:
    """A plugin's skill is called with or without the plugin's name."""
    return skill.rpartition(":")[2]


RULE = Rule(
    find=find,
    each_case_costs="prompts",
    per="prompt",
    shaped_by=(catalogue.prompts, "findings.words", "findings.requests"),
    phrases={
        "title": "You keep asking: “{request}”",
        "counts": "You typed this, in one wording or another, {count:time} in {sessions:session}.",
        "example": "{when}",
        "note": "None of the instructions and commands that could be read asks for it.",
        "change": (
            "Save your fullest wording of it as {new_command}, with the exact commands. If it is always due at one "
            "point, name that point in {file} too, and the agent will do it unasked."
        ),
        "action": "Make “{request}” a command",
        "change/manner": "Make it the default: say in {file} which tasks are to be done this way.",
        "action/manner": "Make “{request}” the default",
        "note/written": "The line below touches on it, yet you had to ask {since:time} after that came in.",
        "change/written": (
            "Say there when the agent must do this without being asked, such as “before you report that a "
            "task is done” or “in every commit”."
        ),
        "action/written": "Have the agent do “{request}” unasked",
        "note/written-since": "The line below touches on it, and came in after you last asked.",
        "note/unloaded": "The line below speaks of it, but the client never loads that file.",
        "change/unloaded": (
            "Import that file into {file}, and keep the steps as {new_command} for when you want them at once."
        ),
        "title/models": "You keep saying which model is to do the work",
        "counts/models": "You named a model {count:time}, in {sessions:session}: {models}.",
        "change/models": (
            "Write into {file} which model plans, which implements and which reviews. Or define an agent for each in "
            "`.claude/agents/`, with its `model`."
        ),
        "action/models": "Write down which model does which work",
        "note/command": "There is {command} for this. It ran in {uses} of these {sessions:session}.",
        "change/command": (
            "Add a line to {file} that says when the agent must run {command} without being asked. If your prompts "
            "ask for more than it does, add that to it."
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
