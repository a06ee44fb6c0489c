"""`harness-retro hooks export` and `hooks build`."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.engine.choice import require_project
from harness_retro.engine.graph import Graph
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.runner import execute, run_retro, typed_command
from harness_retro.engine.workspace import taking_turns


def register(commands: Commands, graph: Graph) -> None:
    export_example, build_example = "hooks export ~/p --since 2026-10-11", "hooks build"
    group = add_command(
        commands, "hooks", "turn hook blocks into regression cases", [export_example, build_example], None
    )
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = add_command(inner, "export", "export the period's hook blocks for labelling", [export_example], export)
    add_params(parser, graph, "project", "since", "until", "harness", "name", "claude_dir")
    parser = add_command(inner, "build", "build the corpus from the exports and their labels", [build_example], build)
    add_params(parser, graph, "harness")


def export(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_project(plan, "harness-retro hooks export ~/p --since 2026-10-11")
    return run_retro(plan, "hook_export", typed_command())


def build(arguments: argparse.Namespace, graph: Graph) -> int:
    """Needs no transcripts and no project."""
    plan, step = plan_from(arguments, graph), "corpus_build"
    with taking_turns(plan), TemporaryDirectory(prefix="harness-retro-") as scratch:
        plan = replace(plan, scratch=Path(scratch))
        return execute(plan, [step], Reporter(plan, None, typed_command()), only=step)
