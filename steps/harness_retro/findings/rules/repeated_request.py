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
from harness_retro.findings.speech import Clause
from harness_retro.findings.themes import Mark, Theme, Themes, near_pairs
from harness_retro.harness.contents import Document
from harness_retro.measures import catalogue

# A clause with so many terms is never typed twice by chance.
_LONG_CLAUSE = 7
# Two terms belong together up to this far apart.
_REACH = 2
# Of the terms of a request's clauses, this share are steps or recur. In talk about the project fewer are.
_TO_THE_POINT = 0.4
# Beside a word that is no step, this share must be steps.
_STEPS_BESIDE_A_WORD = 0.35
# This share of such a word's whole use must fall to the request: beside a step, and beside another word.
_BOUND_TO_A_STEP, _BOUND_TO_A_WORD = 0.3, 0.6
_SESSIONS_WITHOUT_AN_ORDER = 4
# Characters of a prompt in which a pasted request begins.
_OPENING = 200
_REVIEW_COMMENTS = ("comment", "review")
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
        self.themes = Themes(observed.speech, observed.speech.clauses, self._marks)
        corrections = {name for it in observed.labelled.corrections.all for name in it.ids}
        whole = (it for it in observed.speech.clauses if _is_a_whole_order(it) and it.prompt.id not in corrections)
        self._verbatim = Themes(observed.speech, whole, self._whole_mark)

    def _whole_mark(self, terms: list[str]) -> Iterator[Mark]:
        """It takes three words that say more than when the work goes on, or two of which one is a step."""
        telling = set(terms) - self.routine
        if len(terms) < _LONG_CLAUSE and len(telling) + bool(telling & self._steps) >= 3:
            yield tuple(sorted(set(terms)))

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
        yield from (pair for pair in near_pairs(terms, _REACH) if self._is_a_request(set(pair)))
        yield from (pair for pair in near_pairs(terms, 1) if steps.isdisjoint(pair))

    def _is_a_request(self, pair: set[str]) -> bool:
        if pair <= self._steps:
            return bool(pair & self._verbs) and not pair <= self.routine and pair.isdisjoint(("fail", "comment"))
        return not pair.isdisjoint(self._open)

    def is_telling(self, theme: Theme) -> bool:
        def share_of(terms: set[str]) -> float:
            return fmean(sum(map(terms.__contains__, it.terms)) / len(it.terms) for it in theme.clauses)

        if len(theme.mark) > 2:
            # Text that is pasted as material, such as a log or a letter, comes after the owner's own words.
            return all(it.text[:30] in it.prompt.text[:_OPENING] for it in theme.clauses)
        words, is_an_order = set(theme.mark) - self._steps, self._is_an_order(theme)
        bound = max((self.themes.share_of(word, theme) for word in words), default=1)
        if bound < (_BOUND_TO_A_WORD if len(words) > 1 else _BOUND_TO_A_STEP):
            return False
        if is_an_order or (len(theme.mark) > 1 and theme.sessions < _SESSIONS_WITHOUT_AN_ORDER):
            return is_an_order
        if words:
            return share_of(self._steps) >= (_STEPS_BESIDE_A_WORD if len(words) == 1 else _TO_THE_POINT)
        return share_of(self._steps.union(theme.common_terms)) >= _TO_THE_POINT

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

    def by_subject(self, numbered: list[str]) -> dict[str, Theme]:
        found = dict(self.themes.by_subject(self.is_telling, numbered))
        taken = {it for theme in found.values() for it in theme.ids}

        def is_telling(theme: Theme) -> bool:
            return theme.sessions >= _SESSIONS_WITHOUT_AN_ORDER and theme.ids.isdisjoint(taken)

        for subject, theme in self._verbatim.by_subject(is_telling, numbered):
            found.setdefault(subject, theme)
        return found


def _is_a_whole_order(clause: Clause) -> bool:
    prompt = clause.prompt
    return prompt.kind == "prompt" and prompt.text.rstrip(".! \n") == clause.text and not _A_TASK.match(clause.text)


def find(observed: Observed) -> Iterator[Proposal]:
    requests, numbered = _Requests(observed), observed.subjects_of("repeated-request")
    for subject, theme in requests.by_subject(numbered).items():
        if subject in numbered or not observed.was_dealt_with(theme):
            yield _proposal(subject, theme, requests, observed)


def _proposal(subject: str, theme: Theme, requests: _Requests, observed: Observed) -> Proposal:
    guidance, typical = observed.guidance, theme.by_typicality[0]
    is_pasted = len(theme.mark) > 2 and len(typical.terms) >= _LONG_CLAUSE
    cases = [it.case(from_the_start=is_pasted) for it in theme.by_typicality]
    naming = observed.vocabulary.terms(typical.prompt.text) if is_pasted else [*theme.mark, *theme.common_terms]
    name = requests.themes.words_for(list(dict.fromkeys(naming))[:2], typical)
    values: Values = {
        "request": Text(shorten(typical.prompt.text if is_pasted else requests.themes.gist(theme), _SHOWN)),
        "file": Code(guidance.main_file),
        "new_command": Code(f".claude/commands/{'-'.join(name)}.md"),
        "models": Listed("model", [{"name": Code(it), "times": times} for it, times in _models(theme, observed)]),
    }
    if is_pasted or "fail" in theme.mark:
        return Proposal(cases, subject, values, "pasted" if is_pasted else "failure")
    if command := _command_for(theme, requests, observed):
        values |= {"command": Code(f"/{command}"), "uses": _uses(command, cases, observed)}
        document = guidance.named(command)
        return Proposal(cases, subject, values, "command", lines=[Line(document.place)] if document else [])
    variants = ["models"] if theme.mark == (_MODEL,) else []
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
    if named and 4 * named[0][1] >= len(theme.clauses):
        return named[0][0]
    if document := observed.guidance.command_for(theme.mark) or _described_alike(theme, observed):
        return document.name
    wanted, terms = set(theme.mark) - requests.routine, observed.vocabulary.terms
    return next((it for it in observed.offered_skills if set(terms(it.rpartition(":")[2])) == wanted), "")


def _described_alike(theme: Theme, observed: Observed) -> Document | None:
    """Whatever its name, a command is for the request if its description says that and little else."""
    wanted = {*theme.mark, *theme.common_terms}
    for it in observed.guidance.documents:
        if it.kind in ("skill", "command") and it.loading != "never":
            terms = set(observed.vocabulary.terms(it.description.partition(". ")[0]))
            if terms.issuperset(theme.mark) and 2 * len(terms & wanted) >= len(terms | wanted):
                return it
    return None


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
        "note": "No line of the instructions has these words, and no command is named for it.",
        "change": (
            "Save your fullest wording of it as {new_command}, with the exact commands. If it is always due at one "
            "point, name that point in {file} too, and the agent will do it unasked."
        ),
        "action": "Make “{request}” a command",
        "change/manner": "Make it the default. Add to {file}: “Without being asked: {request}”, and for which tasks.",
        "action/manner": "Make “{request}” the default",
        "note/written": "The line below touches on it, yet you had to ask {since:time} after that came in.",
        "change/written": (
            "Reword that line as an order with its moment: when the agent is to do this unasked, and with which "
            "command. If it says so already, make it a step of the skill that ends a task."
        ),
        "action/written": "Have the agent do “{request}” unasked",
        "note/written-since": "The line below touches on it, and came in after you last asked.",
        "note/unloaded": "The line below speaks of it, but the client never loads that file.",
        "change/unloaded": (
            "Import that file into {file}, and keep the steps as {new_command} for when you want them at once."
        ),
        "title/models": "You keep saying which model is to do the work",
        "counts/models": "You named a model {count:time}, in {sessions:session}: {models}.",
        "model": "{name} {times:time}",
        "change/models": (
            "Write into {file} which model plans, which implements and which reviews. Or define an agent for each in "
            "`.claude/agents/`, with its `model`."
        ),
        "action/models": "Write down which model does which work",
        "note/command": "There is {command} for this. It ran in {uses} of these {sessions:session}.",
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
