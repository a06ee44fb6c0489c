"""Tasks that a document tells the agent to run, and that no task list of the repository has."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from harness_retro.harness.checkout import Checkout
from harness_retro.harness.contents import DeadReference
from harness_retro.harness.files import Files
from harness_retro.harness.references.passages import Passage
from harness_retro.harness.references.task_lists import RUNNERS, Runner, TaskList

_CALL = re.compile(
    r"(?:^|&& |\|\| |; )(?:[A-Z_]+=\S* )*"
    r"((?:npm|pnpm|yarn|bun|mise) run|pnpm|yarn|make|just|task) +([A-Za-z](?:[\w:-]*\w)?)(?=[\s;]|$)"
)
# With these, the task may be that of a list that is not here.
_ELSEWHERE = re.compile(r" (?:-[CfFg]|--prefix|--dir|--cwd|--global)\b|\bcd +[~/$.<]")
# These also take their own commands and any installed program.
_ALSO_RUN_PROGRAMS = ("pnpm", "yarn", "yarn run", "bun run")
_OWN_COMMANDS = re.compile(
    r"add|audit|cache|config|create|dedupe|deploy|dlx|exec|i|info|init|install|link|list|ls|outdated|pack|patch|prune"
    r"|publish|rebuild|remove|run|setup|store|up|update|upgrade|version|why|workspaces?"
)


class _Call(Struct, frozen=True):
    passage: Passage
    # Such as `npm run`.
    runner: str
    task: str


def dead_tasks(files: Files, checkout: Checkout, passages: list[Passage]) -> Iterator[DeadReference]:
    by_runner: dict[Runner, list[_Call]] = defaultdict(list)
    for call in (call for passage in passages for call in _calls_in(passage)):
        by_runner[RUNNERS[call.runner.split()[0]]].append(call)
    for runner, calls in by_runner.items():
        # Most are in the root's list. Each other list that is opened would be looked at again in every run.
        at_root = [runner.read(files.peek(checkout.path / file) or "") for file in runner.usual_files]
        if all(any(_has(found, call.task) for found in at_root) for call in calls):
            continue
        known = _all_tasks(files, runner)
        absent = [call for call in calls if not _has(known, call.task)]
        gone = _removed_tasks(checkout, runner) if absent else {}
        for call in absent:
            when = gone.get(call.task)
            if call.passage.expects(when) and _is_dead(files, checkout, call, known, when):
                nearest = "".join(difflib.get_close_matches(call.task, sorted(known.names), n=1, cutoff=0.75))
                yield DeadReference(call.passage.place, "task", call.task, call.runner, when, nearest)


def _calls_in(passage: Passage) -> Iterator[_Call]:
    for code in passage.code:
        for runner, task in [] if _ELSEWHERE.search(code) else _CALL.findall(code):
            if not (runner in ("pnpm", "yarn") and _OWN_COMMANDS.fullmatch(task)):
                yield _Call(passage, runner, task)


def _all_tasks(files: Files, runner: Runner) -> TaskList:
    """Those of every folder together, since a document seldom says where a command is run."""
    paths = [(checkout, file) for checkout in files.checkouts for file in checkout.files]
    lists = [runner.read(files.peek(it.path / file) or "") for it, file in paths if runner.file.search(file)]
    names = {name for found in lists for name in found.names}
    if runner.task_file:
        names |= {found[1].replace("/", ":") for _, file in paths if (found := runner.task_file.search(file))}
    return TaskList(frozenset(names), not lists or any(found.is_open for found in lists))


def _has(known: TaskList, task: str) -> bool:
    """In a name, `%` stands for any text."""
    patterns = (name.partition("%") for name in known.names if "%" in name and name != "%")
    return task in known.names or any(task.startswith(start) and task.endswith(end) for start, _, end in patterns)


def _removed_tasks(checkout: Checkout, runner: Runner) -> dict[str, str]:
    return checkout.removals.of_names(runner.file, lambda text: runner.read(text).names)


def _is_dead(files: Files, checkout: Checkout, call: _Call, known: TaskList, gone: str | None) -> bool:
    if call.runner in _ALSO_RUN_PROGRAMS and ":" not in call.task:
        # A script that only called the program of its name is not missed.
        is_a_dependency = f'"{call.task}"' in (files.peek(checkout.path / "package.json") or "")
        return bool(gone) and not is_a_dependency
    # In a block with no language, a line that begins "make sure" may be prose.
    is_surely_a_command = call.passage.line.language != "" or " " in call.runner
    return bool(gone) or (call.passage.is_main_instruction and is_surely_a_command and not known.is_open)
