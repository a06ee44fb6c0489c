"""`harness-retro guard`, for the help. `__main__.py` starts the hook without loading the command line."""

import argparse

from harness_retro.checks.guard.hook import run_hook
from harness_retro.cli.options import Commands, add_command
from harness_retro.engine.graph import Graph


def register(commands: Commands, graph: Graph) -> None:
    purpose = "enforce the harness's checks, as a PreToolUse hook that reads the call on standard input"
    parser = add_command(commands, "guard", purpose, ["guard < payload.json", "guard --harness ~/harness"], guard)
    parser.add_argument("--harness", metavar="DIR", help="whose checks; by default the session's project's")


def guard(arguments: argparse.Namespace, graph: Graph) -> int:
    return run_hook(["--harness", arguments.harness] if arguments.harness else [])
