"""What the commands share: flags that stand for the pipeline's parameters."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, Protocol

from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings
from harness_retro.engine.default_project import with_project
from harness_retro.engine.first_look import require_sessions
from harness_retro.engine.graph import Graph
from harness_retro.engine.parameters import flag_of
from harness_retro.engine.plan import Plan, make_plan
from harness_retro.engine.settings import Given, home, user_settings

_METAVARS = {
    "since": "DATE",
    "until": "DATE",
    "harness": "DIR",
    "claude_dir": "DIR",
    "lang": "LANG",
    "name": "NAME",
}


class Parser(argparse.ArgumentParser):
    _late_argument: str | None = None

    def add_late_argument(self, name: str, metavar: str, help: str) -> None:
        """An optional word that may also follow the flags. Before Python 3.12, argparse takes it only in front."""
        self.add_argument(name, metavar=metavar, nargs="?", help=help)
        self._late_argument = name

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        parsed, rest = super().parse_known_args(args, namespace)
        is_a_word = len(rest) == 1 and (" " in rest[0] or not rest[0].startswith("-"))
        if self._late_argument and getattr(parsed, self._late_argument) is None and (is_a_word or rest[:-1] == ["--"]):
            setattr(parsed, self._late_argument, rest[-1])
            return parsed, []
        return parsed, rest

    def error(self, message: str) -> NoReturn:
        """argparse would exit with 2, which here means a bug."""
        raise BadInputError(f"{message}; see `{self.prog} --help`.")


class _Joined(argparse.Action):
    """A flag that may be repeated, for a parameter whose values are separated by commas."""

    def __call__(self, _parser: object, namespace: argparse.Namespace, value: object, _flag: object = None) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, value if earlier is None else f"{earlier},{value}")


class Commands(Protocol):
    """What `add_subparsers` returns. argparse has no public name for it."""

    def add_parser(self, name: str, **options: Any) -> Parser: ...


Handler = Callable[[argparse.Namespace, Graph], int]


def add_command(commands: Commands, name: str, purpose: str, examples: list[str], handler: Handler | None) -> Parser:
    parser = commands.add_parser(
        name,
        help=purpose,
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=examples_text(examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(handler=handler)
    return parser


def examples_text(examples: list[str]) -> str:
    return "\n".join(["examples:", *(f"  harness-retro {example}" for example in examples)])


def add_params(parser: Parser, graph: Graph, *names: str) -> None:
    for name in names:
        text = graph.pipeline.params[name].help
        if name == "project":
            parser.add_argument("project", metavar="PROJECT", nargs="?", help=text)
        elif name == "also":
            parser.add_argument("--also", metavar="DIR", action=_Joined, help=f"{text}; may be repeated")
        elif graph.pipeline.params[name].switch:
            parser.add_argument(flag_of(name), action="store_const", const="yes", help=text)
        else:
            parser.add_argument(flag_of(name), metavar=_METAVARS[name], help=text)


def file_argument(text: str) -> Path:
    return Path(os.path.expanduser(text))


def plan_from(arguments: argparse.Namespace, graph: Graph, in_harness: bool = True) -> Plan:
    given = {name: text for name in graph.pipeline.params if (text := getattr(arguments, name, None)) is not None}
    variables = {name: Given(text, flag_of(name), Path.cwd()) for name, text in given.items()}
    return make_plan(graph, variables, Path.cwd(), in_harness=in_harness)


def with_sessions(plan: Plan, *steps: str) -> Plan:
    """The plan with its project, named or not. It fails, with nothing written, if the steps would find no session."""
    # Imported only now, because it loads doit, which most commands do without.
    from harness_retro.engine.runner import typed_command

    plan = with_project(plan, Path.cwd())
    require_sessions(plan, steps, lambda project: f"{typed_command()} {project}")
    return plan


def home_and_settings(graph: Graph) -> tuple[Path, Settings]:
    """For a command that belongs to no harness: the user's own folder, and their own settings alone."""
    own_home = home().absolute()
    return own_home, Settings(user_settings(own_home, graph.pipeline).rules)
