"""The `harness-retro` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from harness_retro.cli.options import Parser, examples_text
from harness_retro.core.console import say
from harness_retro.core.errors import INTERRUPTED, explain
from harness_retro.core.startup import prepare_process
from harness_retro.engine.graph import Graph, load_graph

# In the order of the help. Each registers the command of its name, but `trial` has `try`, and `lookup` three others.
_MODULES = (
    "init",
    "run",
    "apply",
    "publish",
    "metrics",
    "lookup",
    "leftovers",
    "hooks",
    "corrections",
    "trial",
    "guard",
    "archive",
    "watchdog",
    "bridge",
    "serve",
    "demo",
)
_LOOKUPS = ("projects", "search", "show")
_EXAMPLES = [
    "run",
    "demo",
    "init",
    "run ~/p --since 2026-10-11",
    "metrics ~/p --markdown",
    "search ~/p --calls 'Bash(gh pr *)' --failed",
    "corrections label",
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


def build_parser(graph: Graph, command: str = "") -> Parser:
    """Given the command that was typed, it loads no other, which takes a quarter off the start."""
    parser = Parser(
        prog="harness-retro",
        description="Drafts a retro of a project's Claude Code sessions: what went wrong, and what to change.",
        epilog=f"{examples_text(_EXAMPLES)}\n\n{_EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    own = "lookup" if command in _LOOKUPS else "trial" if command == "try" else command
    for module in [own] if own in _MODULES and command not in ("lookup", "trial") else _MODULES:
        import_module(f"harness_retro.cli.{module}").register(commands, graph)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        prepare_process()
    try:
        graph = load_graph()
        words = sys.argv[1:] if argv is None else argv
        arguments = build_parser(graph, *words[:1]).parse_args(words)
        exit_code: int = arguments.handler(arguments, graph)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        exit_code, message = explain(error)
        say(message, sys.stderr)
    return exit_code
