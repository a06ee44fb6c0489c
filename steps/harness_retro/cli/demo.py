"""`harness-retro demo`."""

import argparse

from harness_retro.cli.options import Commands, add_command, add_params
from harness_retro.demo.tour import tour
from harness_retro.engine.graph import Graph


def register(commands: Commands, graph: Graph) -> None:
    purpose = "run a whole retro on an invented project in a scratch folder"
    add_params(add_command(commands, "demo", purpose, ["demo", "demo --lang ru"], demo), graph, "lang")


def demo(arguments: argparse.Namespace, graph: Graph) -> int:
    return tour(graph, arguments.lang)
