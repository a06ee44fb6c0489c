"""The `harness-retro` command."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from harness_retro.cli import (
    archive,
    bridge,
    demo,
    hooks,
    init,
    leftovers,
    lookup,
    metrics,
    publish,
    run,
    serve,
    watchdog,
)
from harness_retro.cli.options import Parser, examples_text
from harness_retro.core.console import say
from harness_retro.core.errors import explain
from harness_retro.core.startup import prepare_process
from harness_retro.engine.graph import Graph, load_graph
from harness_retro.engine.tasks import INTERRUPTED

_EXAMPLES = [
    "demo",
    "init",
    "run ~/p --since 2026-10-11",
    "metrics ~/p --markdown",
    "search ~/p --calls 'Bash(gh pr *)' --failed",
    "hooks test",
    "publish --dry-run",
]
_EXIT_CODES = """exit codes:
  0  done
  1  no sessions in the period, or a check failed
  2  a bug in harness-retro
  3  a bad argument or file
  4  waiting for hook labels"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        say(f"harness-retro {version('harness-retro')}")
        parser.exit()


def build_parser(graph: Graph) -> Parser:
    parser = Parser(
        prog="harness-retro",
        description="Drafts a retro of a project's Claude Code sessions: what went wrong, and what to change.",
        epilog=f"{examples_text(_EXAMPLES)}\n\n{_EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (init, run, publish, metrics, lookup, leftovers, hooks, archive, watchdog, bridge, serve, demo):
        command.register(commands, graph)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        prepare_process()
    try:
        graph = load_graph()
        arguments = build_parser(graph).parse_args(argv)
        exit_code: int = arguments.handler(arguments, graph)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        exit_code, message = explain(error)
        say(message, sys.stderr)
    return exit_code
