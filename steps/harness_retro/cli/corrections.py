"""`harness-retro corrections label`."""

import argparse
from contextlib import suppress
from functools import partial

from harness_retro.cli.lookup import show_exchange
from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError, RetroError
from harness_retro.core.files import read_record
from harness_retro.core.text import counted, shell_word
from harness_retro.engine.choice import require_harness
from harness_retro.engine.default_project import CARRIED_OVER, flags_between, last_values, like_the_last_run
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import retros_of, saved_as
from harness_retro.engine.workspace import last_run
from harness_retro.lookup.labelling import Sitting, ask_for_labels
from harness_retro.measures.candidates import Candidate
from harness_retro.measures.correction_labels import CorrectionLabel, label_corrections, read_correction_labels
from harness_retro.measures.metrics_file import Scope, read_metrics

_STEPS_AROUND = 3


def register(commands: Commands, graph: Graph) -> None:
    examples = ["corrections label", "corrections label --name 2026-11-01"]
    group = add_command(commands, "corrections", "say which of your prompts were corrections", examples, None)
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = add_command(inner, "label", "ask for the kind of each candidate, the likeliest first", examples, label)
    parser.add_argument("--name", metavar="NAME", help="the retro; by default that of the last run")
    add_params(parser, graph, "harness")


def label(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    plan = _with_name(plan)
    name, path = plan.params["name"], plan.path("correction_labels")
    candidates, scope = _working_files(plan, arguments)
    labels = read_correction_labels(path)
    if not (waiting := label_corrections(candidates, [], labels).unlabelled):
        say(f"No candidate of the retro {name} is waiting for a label.")
        return 0
    say(f"Retro {name} of {scope.project}: {counted(len(waiting), 'candidate')} with no label.")
    timezone = scope.period.timezone if scope.period else plan.params["timezone"]
    show_more = partial(_show_more, plan.with_params(timezone=timezone))
    reply_limit = plan.settings.get("excerpts.reply", int)
    earlier = [*labels.values(), *_labels_of_other_retros(plan)]
    try:
        with suppress(EOFError):
            ask_for_labels(Sitting(path, waiting, earlier, timezone, reply_limit, show_more))
    finally:
        now = label_corrections(waiting, [], read_correction_labels(path))
        left = f"{len(now.unlabelled):,} left; this command goes on with them" if now.unlabelled else "none left"
        say(f"\n{counted(len(now.confirmed), 'correction')} and {counted(len(now.skipped), 'other')} labelled, {left}.")
        if now.has_labels or labels:
            say(f"They are in {path}. To count them, run the retro again:\n  {_run_command(plan, scope, arguments)}")
    return 0


def _with_name(plan: Plan) -> Plan:
    """The named retro, else the last run's, else the newest."""
    plan = like_the_last_run(plan, ["name"])
    names = [retro.name for retro in retros_of(plan) if retro.metrics]
    if not (name := plan.params["name"] or next(reversed(names), None)):
        raise BadInputError(f"no retro has been run in {plan.params['harness']}; run `harness-retro run` there first.")
    return plan.with_params(name=name)


def _working_files(plan: Plan, arguments: argparse.Namespace) -> tuple[list[Candidate], Scope]:
    with suppress(FileNotFoundError, ValueError, BadInputError):
        return read_record(plan.path("candidates"), list[Candidate]), read_metrics(plan.path("metrics")).scope
    name = plan.params["name"]
    if (saved := saved_as(plan, name)) or _is_the_last_run(plan):
        command = _run_command(plan, saved.scope if saved else Scope(), arguments)
        raise BadInputError(f"the candidates of the retro {name} are gone or damaged; list them anew with `{command}`.")
    others = [path.parent.name for path in plan.existing("candidates", any_value_of="name")]
    remedy = f"these have candidates: {', '.join(others)}" if others else "run `harness-retro run` there first"
    raise BadInputError(f"{plan.params['harness']} has no retro {name}; {remedy}.")


def _labels_of_other_retros(plan: Plan) -> list[CorrectionLabel]:
    labels: list[CorrectionLabel] = []
    for path in plan.existing("correction_labels", any_value_of="name"):
        try:
            labels += read_correction_labels(path).values() if path != plan.path("correction_labels") else ()
        except BadInputError as error:
            warn(f"the kinds of another retro are not offered: {error}")
    return labels


def _show_more(plan: Plan, candidate: Candidate) -> None:
    try:
        say("")
        show_exchange(plan, candidate.id, _STEPS_AROUND)
    except RetroError as error:
        warn(str(error))


def _is_the_last_run(plan: Plan) -> bool:
    return (last := last_run(plan).get("name")) is not None and last.text == plan.params["name"]


def _run_command(plan: Plan, scope: Scope, arguments: argparse.Namespace) -> str:
    """Spelled out, because a bare `run` may begin a new retro, which these labels are not for."""
    name, last = plan.params["name"], last_run(plan) if _is_the_last_run(plan) else {}
    project = last["project"].text if "project" in last else scope.project
    words = ["harness-retro run", *([shell_word(project)] if project else []), f"--name {shell_word(name)}"]
    if last:
        # A retro saves its period only once it has got as far as the stop for labels.
        names = [*CARRIED_OVER, *(() if saved_as(plan, name) else ("since", "until"))]
        words += flags_between(plan, plan.with_params(**last_values(plan, names)), names)
    return " ".join([*words, *([f"--harness {shell_word(str(plan.params['harness']))}"] if arguments.harness else [])])
