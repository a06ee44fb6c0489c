"""`harness-retro run`: the same graph as `doit retro`."""

import argparse

from harness_retro.cli.options import Commands, add_command, add_params, plan_from, with_sessions
from harness_retro.engine.graph import EVERYTHING, Graph
from harness_retro.engine.runner import run_retro, typed_command


def register(commands: Commands, graph: Graph) -> None:
    examples = ["run", "run ~/p --since 2026-10-11 --lang ru", "run --step corrections"]
    parser = add_command(commands, "run", "run the retro and write its draft", examples, run)
    add_params(parser, graph, "project", "also", "since", "until", "harness", "name", "claude_dir", "lang", "fetch")
    parser.add_argument(
        "--step",
        metavar="NAME",
        choices=[EVERYTHING, *graph.pipeline.steps],
        default=EVERYTHING,
        help=f"run only this step and those it needs: {', '.join(graph.pipeline.steps)}",
    )


def run(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = with_sessions(plan_from(arguments, graph), arguments.step)
    return run_retro(plan, arguments.step, typed_command())
