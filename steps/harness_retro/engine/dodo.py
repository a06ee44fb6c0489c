"""What dodo.py needs: doit's configuration and tasks for the command that was typed."""

import atexit
import sys
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path

from doit import get_initial_workdir
from doit.cmd_base import DodoTaskLoader, DoitCmdBase
from doit.cmdparse import CmdOption, CmdParse, CmdParseError
from doit.doit_cmd import DoitMain

from harness_retro.core.console import say
from harness_retro.core.errors import INTERRUPTED, BadInputError, explain
from harness_retro.core.startup import prepare_process
from harness_retro.core.text import suggest
from harness_retro.engine.choice import choose_retro
from harness_retro.engine.default_project import with_project
from harness_retro.engine.first_look import require_sessions
from harness_retro.engine.graph import EVERYTHING, Graph, load_graph
from harness_retro.engine.plan import check_names, make_plan
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.runner import Dodo, dodo_for, dodo_without_a_project, typed_command
from harness_retro.engine.settings import Given
from harness_retro.engine.targets import require_agreement, target_at
from harness_retro.engine.workspace import last_run, taking_turns

_DEMO = "demo"
_NEED_NO_PROJECT = ("list", "help", "tabcompletion")
# Without `project=`, these are about the harness's last run.
_ABOUT_A_RUN = ("info", "forget", "clean", "ignore")


def load() -> Dodo:
    start = Path(get_initial_workdir() or Path.cwd())
    prepare_process(start)
    try:
        return _load(sys.argv[1:], start)
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    except Exception as error:
        exit_code, message = explain(error)
        say(message, sys.stderr)
        raise SystemExit(exit_code) from None


def _load(arguments: list[str], start: Path) -> Dodo:
    graph = load_graph()
    # Read here, because doit cannot list its variables, and a misspelled one must not pass in silence.
    pairs = [argument.split("=", 1) for argument in arguments if _is_a_variable(argument)]
    variables = {name: Given(text, f"the parameter '{name}'", start) for name, text in pairs}
    check_names(graph, variables)
    command, words = _command_and_words(arguments)
    paths = _paths_among(words, graph) if command in ("run", *_ABOUT_A_RUN) else []
    if "project" not in variables and not paths and (command in _NEED_NO_PROJECT or _DEMO in words):
        return dodo_without_a_project(graph)

    plan = make_plan(graph, variables, start)
    targets = [target_at(path, start, plan) for path in paths]
    for target in targets:
        if command != "run":
            raise BadInputError(f"`doit {command}` takes a step; {target.typed} is written by '{target.step}'.")
        plan = make_plan(graph, variables := target.params | variables, start)
        require_agreement(target, plan)
    if "project" not in variables and command in _ABOUT_A_RUN:
        plan = make_plan(graph, last_run(plan) | variables, start)
        if plan.params["project"] is None:
            return dodo_without_a_project(graph)
    plan = with_project(plan, start)
    if command == "run" or "project" not in plan.chosen:
        steps = [*(word for word in words if word in graph.pipeline.steps), *(target.step for target in targets)]
        is_all = EVERYTHING in words or not steps
        require_sessions(plan, [EVERYTHING] if is_all else steps, lambda it: f"{typed_command()} project={it}")

    # doit writes its state after the last task, so the lock is held until the process ends.
    held = ExitStack()
    held.enter_context(taking_turns(plan))
    atexit.register(held.close)
    chosen, heading = choose_retro(plan)
    dodo = dodo_for(chosen, Reporter(chosen, heading, typed_command()), targets)
    # `retro` has no state or files of its own: to forget or clean it is to do so for every step.
    if EVERYTHING in words:
        dodo.config.update(forget_sub=True, cleandep=True)
    elif command == "forget":
        dodo.config["default_tasks"] = list(graph.pipeline.steps)
    return dodo


def _is_a_variable(argument: str) -> bool:
    return "=" in argument and argument[0] != "-"


def _command_and_words(arguments: list[str]) -> tuple[str, list[str]]:
    """doit's command and what follows its options. doit tells a dodo.py neither, so its parser is asked again."""
    with suppress(CmdParseError):
        _, arguments = CmdParse(map(CmdOption, DodoTaskLoader.cmd_options)).parse_only(arguments)
    words = [argument for argument in arguments if not _is_a_variable(argument)]
    commands = {command.get_name(): command for command in DoitMain.DOIT_CMDS}
    name = words.pop(0) if words and words[0] in commands else "run"
    options = (*DoitCmdBase.base_options, *DodoTaskLoader.cmd_options, *getattr(commands.get(name), "cmd_options", ()))
    try:
        typed_options, words = CmdParse(map(CmdOption, options)).parse_only(words)
    except CmdParseError:
        return name, []
    for option in DoitCmdBase.base_options:
        if option["name"] in typed_options:
            raise BadInputError(f"--{option['long']} cannot be chosen: each retro keeps its own state; leave it out.")
    return name, words


def _paths_among(words: list[str], graph: Graph) -> list[str]:
    """A word that is neither a task nor a path is refused. Wildcards, and options after a task, are left to doit."""
    names = [EVERYTHING, *graph.pipeline.steps, _DEMO]
    others = [it for it in takewhile(lambda word: word[:1] != "-", words) if it not in names and "*" not in it]
    for word in others:
        if "/" not in word and "." not in word:
            raise BadInputError(f"'{word}' is neither a step nor an output's path; {suggest(word, names)}")
    return others
