"""Calls fail for one cause in session after session, so each session finds it out anew.

A failure counts in any tool, also where a pipe hid it from the client. causes.py says what a cause is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from harness_retro.core import paths
from harness_retro.findings import calls, patching
from harness_retro.findings.finding import Code, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.guidance import Guidance
from harness_retro.findings.rule import Observed, Rule
from harness_retro.patches.edits import Edit, SetVariable
from harness_retro.shell.parser import without_setup
from harness_retro.transcripts.highlights import Cause, Mishap

# What differs from one time to the next in a complaint: quoted names and paths.
_VARYING = re.compile(r"'[^']*[/\d][^']*'|\S*[/\\]\S*")
_PYTHON_SETUP = re.compile(r"venv|uv run|poetry run|conda activate")
_PYTHON_FORM = re.compile(r"(?:uv|poetry) run [\w-]+|source \.?venv/bin/activate|(?<![\w/])\.?venv/bin/[\w-]+")
_AFTER_A_COMMAND = re.compile(r" \d?>|[|;&\n]")
_WARNS = re.compile(r"\b(?:never|not|no|avoid|instead of|никогда|нельзя|не|нет)\b|n['’]t\b", re.IGNORECASE)
_PRESCRIBABLE = ("bad-option", "missing-program", "missing-task", "missing-file", "complaint", "python")
_NAME_SHOWN, _CALL_SHOWN, _ERROR_OPENING = 70, 90, 16


def find(observed: Observed) -> Iterator[Proposal]:
    with_subcommands = observed.settings.get("findings.calls.with_subcommands", list[str])
    groups = defaultdict[tuple[str, str], list[tuple[Mishap, Cause]]](list)
    for mishap, cause in observed.failures:
        if cause.kind != "replaced":
            cause = replace(cause, name=_full_name(cause, mishap, with_subcommands))
            identity = _VARYING.sub("", cause.name) if cause.kind in ("complaint", "tool") else cause.name
            groups[cause.kind, subject_of(identity)].append((mishap, cause))
    numbered = observed.subjects_of("failing-call")
    room = observed.settings.get("findings.most", int)
    for (kind, name), group in sorted(groups.items(), key=lambda it: -len(it[1])):
        subject = name if kind in ("complaint", "tool") else f"{kind}-{name}".rstrip("-")
        # Most groups have no chance, and looking for their remedies and their lines in the harness would be wasted.
        has_a_chance = room > 0 and subject and group[0][0].session != group[-1][0].session
        if subject in numbered or (has_a_chance and not _is_over(group, observed)):
            room -= 1
            yield _proposal(subject, group[::-1], observed)


def _is_over(group: list[tuple[Mishap, Cause]], observed: Observed) -> bool:
    """Whether it has stopped, or the instructions got a line that names what failed and it has not failed since."""
    if observed.recency.has_stopped([it for it, _ in group]):
        return True
    last, (_, cause) = max(mishap.at for mishap, _ in group), group[-1]
    if not cause.name or not observed.recency.sessions_since(last):
        return False
    words = [re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])") for word in cause.name.split()]
    return any(
        observed.recency.has_held(date, last) and all(word.search(text) for word in words)
        for document in observed.guidance.at_start
        for date, text in zip(document.dates, document.lines, strict=True)
    )


def _full_name(cause: Cause, mishap: Mishap, with_subcommands: list[str]) -> str:
    if cause.kind == "bad-option":
        option = cause.name if cause.name.startswith("-") else "-" * min(2, len(cause.name)) + cause.name
        option = option if option in mishap.subject else cause.name
        return f"{calls.command_name(calls.part_with(option, mishap.subject), with_subcommands)} {option}"
    return calls.command_name(mishap.subject, with_subcommands) if cause.kind == "timeout" else cause.name


def _proposal(subject: str, group: list[tuple[Mishap, Cause]], observed: Observed) -> Proposal:
    """`group` has the latest first. The examples are those with the commonest error."""
    guidance = observed.guidance
    errors = Counter(it.line[:_ERROR_OPENING] for _, it in group)
    group = sorted(group, key=lambda it: -errors[it[1].line[:_ERROR_OPENING]])
    mishaps, (_, cause) = [mishap for mishap, _ in group], group[0]
    cases = [calls.case_of(mishap, it.line, calls.part_with(it.culprit, mishap.subject)) for mishap, it in group]
    if cause.kind == "wrong-folder":
        cases = [
            replace(case, values=_with_folder(mishap, it)) for case, (mishap, it) in zip(cases, group, strict=True)
        ]
    hidden, remedy = sum(it.fate == "hidden" for it in mishaps), calls.best_remedy(_mended(group, cause))
    if cause.kind == "python" and remedy and not _PYTHON_SETUP.search(remedy):
        # `python3` worked where `python` did not, so no environment was lacking.
        cause = replace(cause, kind="missing-program", name=cause.culprit)
    skill, in_skill = Counter(it.skill for it in mishaps).most_common(1)[0]
    skill = skill if 2 * in_skill >= len(mishaps) and guidance.named(skill) else ""
    lines = _lines_behind(cause, mishaps, skill, guidance)
    source = guidance.named(skill)
    file = source.place.file if source else guidance.main_file
    values: Values = {
        "name": Code(cause.name, _NAME_SHOWN),
        "file": Code(file),
        "hidden": hidden,
        "unseen": Phrase("unseen") if hidden else Text(""),
        "skill": Code(f"/{skill}"),
        "in_skill": in_skill,
        "during": Phrase("during") if skill else Text(""),
        "remedy": Code(remedy),
    }
    is_prescribed = cause.kind in _PRESCRIBABLE and any(_prescribes(it, mishaps) for it in lines)
    if cause.kind == "python" and any(_PYTHON_SETUP.search(it.text) for it in lines):
        is_prescribed = False
    # Only an MCP tool has a server that could be mended.
    kind = "complaint" if cause.kind == "tool" and not mishaps[0].tool.startswith("mcp__") else cause.kind
    variant = f"{'prescribed' if is_prescribed else ''} {kind} {'remedy' if remedy else ''}"
    edits = [] if is_prescribed else _edits(cause, mishaps, remedy, file, observed)
    return Proposal(cases, subject, values, variant, cost=calls.cost_of(mishaps), lines=lines, edits=edits)


def _edits(cause: Cause, mishaps: list[Mishap], remedy: str, file: str, observed: Observed) -> list[Edit]:
    if cause.kind == "wrong-folder":
        return [SetVariable(name="CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR", value="1")]
    if cause.kind == "zsh":
        return patching.adding_a_line(observed, observed.guidance.main_file, "line/zsh")
    if cause.kind == "python":
        form = _PYTHON_FORM.search(remedy)
        return patching.adding_a_line(observed, file, "line/python", remedy=form[0]) if form else []
    # The name was read from a tool's output, so it may go into a patch only if the agent itself typed it.
    is_typed = any(all(word in it.subject for word in cause.name.split()) for it in mishaps)
    if f"line/{cause.kind}" not in RULE.phrases or not is_typed or "`" in cause.name + remedy:
        return []
    # What stands around the command belongs to the task of that day.
    if (remedy := _first_command(remedy)) and cause.name not in remedy:
        return patching.adding_a_line(observed, file, "line/remedy", name=cause.name, remedy=remedy)
    return patching.adding_a_line(observed, file, f"line/{cause.kind}", name=cause.name)


def _with_folder(mishap: Mishap, cause: Cause) -> Values:
    """A call is usually shown without the `cd` that it opens with, but here that may be what failed."""
    call = Code(calls.part_with(cause.culprit, mishap.subject), _CALL_SHOWN)
    return {"folder": Code(f"{paths.file_name(mishap.cwd)}/"), "call": call}


def _prescribes(line: Line, mishaps: list[Mishap]) -> bool:
    """A line that warns of the failing form, or that came in after the last failure, has not caused it."""
    prose = re.sub(r"`[^`]*`", "", line.text)
    return not _WARNS.search(prose) and any(it.at > (line.place.since or "") for it in mishaps)


def _mended(group: list[tuple[Mishap, Cause]], cause: Cause) -> list[tuple[Mishap, str]]:
    """Those whose next call no longer has what was wrong. For a fault of many forms, one remedy shows little."""
    if cause.kind in ("zsh", "wrong-folder", "timeout", "inline-script", "schema"):
        return []
    if cause.kind == "python":
        in_the_environment = [(mishap, it.culprit) for mishap, it in group if _PYTHON_SETUP.search(mishap.remedy)]
        renamed = [
            (mishap, it.culprit)
            for mishap, it in group
            if "not found" in it.line and f"{it.culprit}3 " in mishap.remedy
        ]
        return in_the_environment or (renamed if 2 * len(renamed) > len(group) else [])
    wrong = _as_written(cause)
    return [(mishap, it.culprit) for mishap, it in group if not (wrong and wrong.search(mishap.remedy))]


def _as_written(cause: Cause) -> re.Pattern[str] | None:
    """Finds the failing form in a line."""
    if cause.kind in ("bad-option", "missing-program", "missing-task", "missing-file", "inline-script", "timeout"):
        *command, last = map(re.escape, cause.name.split(" "))
        return re.compile(rf"(?<![\w./-]){' '.join(command) + '[^|;&`]* ' if command else ''}{last}(?![\w/-])")
    return None


def _first_command(line: str) -> str:
    return _AFTER_A_COMMAND.split(without_setup(line), maxsplit=1)[0].strip()


def _lines_behind(cause: Cause, mishaps: list[Mishap], skill: str, guidance: Guidance) -> list[Line]:
    """What the harness says that leads to the failure, or that should have prevented it."""
    read = [it for it in guidance.documents if it.name == skill] if skill else []
    read += [it for it in guidance.documents if it.kind == "instructions"]
    known = {"python": _PYTHON_SETUP, "zsh": re.compile(r"\bzsh\b.*(?:glob|quot)")}
    if cause.kind == "missing-program":
        # As a command, and not as a word of a sentence.
        pattern: re.Pattern[str] | None = re.compile(rf"(?:^\s*|`|&& ){re.escape(cause.name)} [\w./-]")
    elif cause.kind == "wrong-folder":
        folder = Counter(paths.file_name(it.cwd) for it in mishaps).most_common(1)[0][0]
        pattern = re.compile(rf"(?:^|[\s`])cd (?:\S*/)?{re.escape(folder)}/?(?![\w./-])")
    elif cause.kind == "complaint":
        pattern = None
    else:
        pattern = known.get(cause.kind) or _as_written(cause)
    patterns = [pattern, _usual_command(mishaps) if cause.kind in _PRESCRIBABLE else None]
    return list(islice((line for it in patterns if it for line in guidance.lines_matching(it, read)), 1))


def _usual_command(mishaps: list[Mishap]) -> re.Pattern[str] | None:
    """Finds in a line the command that most of the calls began with, if there is one."""
    command, times = Counter(_first_command(it.subject) for it in mishaps).most_common(1)[0]
    is_usual = " " in command and 2 * times > len(mishaps)
    return re.compile(rf"(?:^\s*|`){re.escape(command)}(?:`|\s*$|\s+#)") if is_usual else None


RULE = Rule(
    find=find,
    shaped_by=("findings.calls.with_subcommands",),
    phrases={
        "title": "Calls keep failing with {name}",
        "counts": "It happened {count:time} in {sessions:session}, so each session finds it out anew.{unseen}{during}",
        "unseen": " In {hidden} of these calls a pipe or a later command hid the exit code.",
        "during": " {in_skill} of the calls came while {skill} was at work.",
        "example": "{when}, {call}",
        "note/remedy": "What worked next: {remedy}",
        "change": "Remove the cause, or add a line to {file} that names this error and the form that works.",
        "action": "Spare the agent {name}",
        "change/prescribed": "The harness itself prescribes this. Replace it in that line with a form that works.",
        "action/prescribed": "Correct the line that prescribes {name}",
        "title/bad-option": "The agent keeps trying {name}, an option that does not exist here",
        "change/bad-option": "Add to {file} that {name} does not exist here, and the form to use in its place.",
        "title/missing-program": "The agent keeps calling {name}, which is not installed",
        "change/missing-program": "Install {name}, or name its substitute in {file}.",
        "title/missing-task": "The agent keeps running {name}, a task that does not exist",
        "change/missing-task": (
            "List the project's real tasks in {file}, or add {name} as another name for the one meant."
        ),
        "title/missing-file": "The agent keeps looking for {name}, which is not there",
        "change/missing-file": "Say in {file} where it really is, and correct whatever still names the old place.",
        "title/timeout": "{name} keeps running into the time limit",
        "change/timeout": "Say in {file} that {name} is to run in the background, or with which `timeout`.",
        "title/tool": "A tool keeps failing: {name}",
        "change/tool": (
            "Mend or remove that tool's server. If the agent calls it wrongly, say how to call it in {file}."
        ),
        "title/inline-script": "Scripts given to {name} keep breaking on their way through the shell",
        "change/inline-script": "Add to {file}: “Never pass several lines to {name}. Write a file and run that.”",
        "action/inline-script": "Have the agent run scripts from files",
        "title/python": "The agent keeps running Python outside the project's environment",
        "change/python": (
            "Put the exact command, with its interpreter or activation, near the top of {file}. A `SessionStart` hook "
            "that writes the activation to `$CLAUDE_ENV_FILE` makes the bare commands work too."
        ),
        "action/python": "Give the agent the project's Python",
        "title/schema": "The agent keeps guessing the names of the database's tables and columns",
        "change/schema": "Say in {file} where the schema is written down, or which command prints it.",
        "action/schema": "Show the agent the database's schema",
        "title/zsh": "The shell is zsh, and the agent writes for bash",
        "change/zsh": (
            "Add to {file}: “The shell is zsh. Quote every glob that is meant for the program, as in "
            "`--include='*.md'`, and every word that starts with `=`.” Or set `CLAUDE_CODE_SHELL` to bash under `env` "
            "in the settings. When zsh finds no match the command does not run, which can pass for a search with "
            "no hits."
        ),
        "action/zsh": "Tell the agent that the shell is zsh",
        "title/wrong-folder": "The agent loses track of its working directory",
        "example/wrong-folder": "{when}, in {folder}: {call}",
        "change/wrong-folder": (
            "The shell stays where the last call left it. Set `CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1` under "
            "`env` in `.claude/settings.json`, so that every call starts at the project's root. Say in {file} "
            "which commands must run in a subfolder."
        ),
        "line/remedy": "`{name}` does not work here. A call such as `{remedy}` does.",
        "line/bad-option": "`{name}` does not exist here. Do not try it; look at the command's `--help`.",
        "line/missing-program": "`{name}` is not installed here. Do not call it.",
        "line/missing-task": "There is no task `{name}`. Look up the project's tasks before you run one.",
        "line/timeout": "`{name}` outlasts the default time limit. Run it in the background, or give it a `timeout`.",
        "line/inline-script": "Never pass several lines to `{name}`. Write a file and run that.",
        "line/python": "Run Python in the project's environment, as with `{remedy}`.",
        "line/zsh": (
            "The shell is zsh. Quote every glob that is meant for the program, as in `--include='*.md'`, and every "
            "word that starts with `=`."
        ),
        "action/wrong-folder": "Make every shell call start at the project's root",
    },
)
