"""The owner types the same request in session after session, such as "ff main and delete the old branches"."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from harness_retro.core.text import shorten
from harness_retro.findings import patching
from harness_retro.findings.finding import Case, Code, Line, Listed, Proposal, Text, Values
from harness_retro.findings.requests import SHIPPING, Requests
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.themes import Theme
from harness_retro.measures import catalogue

_MODEL = "model_name"
_SHOWN = 100


def find(observed: Observed) -> Iterator[Proposal]:
    requests, numbered = Requests(observed), observed.subjects_of("repeated-request")
    for subject, theme in requests.themes.by_subject(requests.is_telling, numbered):
        if subject in numbered or not observed.was_dealt_with(theme):
            yield _proposal(subject, theme, requests, observed)


def _proposal(subject: str, theme: Theme, requests: Requests, observed: Observed) -> Proposal:
    guidance, is_pasted, typical = observed.guidance, theme.is_long, theme.by_typicality[0]
    cases = [it.case(from_the_start=is_pasted) for it in theme.by_typicality]
    naming = observed.vocabulary.terms(typical.prompt.text) if is_pasted else [*theme.mark, *theme.common_terms]
    wording = replace(typical, text=typical.prompt.text) if is_pasted else typical
    name = requests.themes.words_for(list(dict.fromkeys(naming))[:2], wording)
    new_command = f".claude/commands/{'-'.join(name)}.md"
    values: Values = {
        "request": Text(shorten(typical.prompt.text if is_pasted else requests.themes.gist(theme), _SHOWN)),
        "file": Code(guidance.main_file),
        "new_command": Code(new_command),
    }
    if is_pasted:
        edits = patching.adding_a_command(new_command, typical.prompt.text, True, _varying_number(theme))
        return Proposal(cases, subject, values, "pasted", edits=edits)
    if "fail" in theme.mark and len(theme.mark) == 2:
        return Proposal(cases, subject, values, "failure")
    # When the work is published is the owner's to say, so the agent must not do that unasked.
    is_a_gate = theme.mark == SHIPPING
    if command := _command_for(theme, requests, observed):
        values |= {"command": Code(f"/{command}"), "uses": _uses(command, cases, observed)}
        document = guidance.named(command)
        is_the_owners = is_a_gate or (document and not document.is_model_invocable)
        variant = "typed command" if is_the_owners else "command"
        variant = f"manner {variant}" if requests.is_a_manner(theme) else variant
        return Proposal(cases, subject, values, variant, lines=[Line(document.place)] if document else [])
    variants = ["gate"] if is_a_gate else []
    if theme.mark == (_MODEL,):
        variants.append("models")
        values["models"] = Listed(
            "findings.times", [{"name": Code(it), "times": times} for it, times in _models(theme, observed)]
        )
    if line := guidance.line_about(requests.needed_in_a_line(theme), theme.common_terms):
        values["since"] = sum(case.at > (line.place.since or "") for case in cases)
        written = "written" if values["since"] else "written-since"
        variants.append(written if guidance.is_loaded(line) else "unloaded")
    if requests.is_a_manner(theme):
        variants.append("manner")
    edits = []
    if variants == ["manner"]:
        edits = patching.adding_a_line(observed, guidance.main_file, "line", request=requests.themes.gist(theme))
    elif variants in ([], ["unloaded"]) or is_a_gate:
        edits = patching.adding_a_command(new_command, requests.themes.gist(theme), is_a_gate)
    return Proposal(cases, subject, values, " ".join(variants), lines=[line] if line else [], edits=edits)


def _varying_number(theme: Theme) -> str:
    """The first number of the typical prompt that most of the others lack, such as an issue's."""
    texts = [it.prompt.text for it in theme.by_typicality]
    numbers = [re.findall(r"(?<![\w.-])\d+(?![\w-]|\.\d)", text) for text in texts]
    return next((it for it in numbers[0] if 2 * sum(it in others for others in numbers) <= len(texts)), "")


def _models(theme: Theme, observed: Observed) -> list[tuple[str, int]]:
    """How often each model is named."""
    words = (word for it in theme.clauses for word in dict.fromkeys(observed.vocabulary.words(it.text)))
    return Counter(word for word in words if observed.vocabulary.term_of(word) == _MODEL).most_common()


def _command_for(theme: Theme, requests: Requests, observed: Observed) -> str:
    """One that the owner names in asking, else the harness's own, else one that sessions were offered or used."""
    guidance, gist = observed.guidance, requests.themes.gist(theme)
    for name in (it.name for it in guidance.documents if it.kind in ("skill", "command") and "-" in it.name):
        if name in gist or 3 * sum(name in it.prompt.text for it in theme.clauses) > len(theme.clauses):
            return name
    if command := guidance.command_for(theme.mark, theme.common_terms, requests.routine):
        return command
    needed, allowed = set(theme.mark) - requests.routine or set(theme.mark), {*theme.mark, *theme.common_terms}
    known = dict.fromkeys([*observed.offered_skills, *(name for it in observed.sessions for name in it.skills)])
    return next(
        (it for it in known if needed <= set(observed.vocabulary.terms(_short(it))) <= allowed | requests.routine), ""
    )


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
        "note": "No line of the instructions asks for it, and no command was found that is named for it.",
        "change": (
            "Save your fullest wording of it as {new_command}, with the exact commands. If it is always due at one "
            "point, name that point in {file} too, and the agent will do it unasked."
        ),
        "action": "Make “{request}” a command",
        "change/gate": "Save your fullest wording of it as {new_command}, and type that when the work is ready.",
        "change/manner": "Make it the default: say in {file} which tasks are to be done this way.",
        "line": "Do this without being asked, where the task allows it: “{request}”",
        "action/manner": "Make “{request}” the default",
        "note/written": "The line below mentions it, but you have asked {since:time} since that was written.",
        "change/written": "Rewrite that line so that it says when the agent must do this without being asked.",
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
        "change/typed": "Type {command} in its place. If your prompts ask for more than it does, add that to it.",
        "action/typed": "Use {command}",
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
