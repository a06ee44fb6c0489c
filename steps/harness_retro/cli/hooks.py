"""`harness-retro hooks`: export, label, build and test."""

import argparse

from msgspec.structs import replace

from harness_retro.cli.options import Commands, add_command, add_params, file_argument, plan_from, with_sessions
from harness_retro.core.console import say
from harness_retro.core.errors import CHECK_FAILED, BadInputError
from harness_retro.core.files import write_bytes
from harness_retro.core.scratch import scratch_folder
from harness_retro.core.system import require_unix
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.runner import execute, run_retro, typed_command
from harness_retro.engine.workspace import last_run, taking_turns
from harness_retro.hooks.corpus import read_corpus, warn_if_outdated
from harness_retro.hooks.export import read_exports
from harness_retro.hooks.fixtures import join_fixtures
from harness_retro.hooks.interview import interview
from harness_retro.hooks.replay.output import junit_xml, terminal_lines
from harness_retro.hooks.replay.results import Result
from harness_retro.redaction.redactor import Redactor


def register(commands: Commands, graph: Graph) -> None:
    export_example, build_example = "hooks export ~/p --since 2026-10-11", "hooks build"
    examples = [export_example, "hooks label", build_example, "hooks test"]
    group = add_command(commands, "hooks", "turn hook blocks into regression cases, and run them", examples, None)
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = add_command(inner, "export", "export the period's hook blocks for labelling", [export_example], export)
    add_params(parser, graph, "project", "also", "since", "until", "harness", "name", "claude_dir")
    parser = add_command(inner, "label", "ask for each missing label in the terminal", ["hooks label"], label)
    add_params(parser, graph, "harness")
    parser = add_command(inner, "build", "build the corpus from the exports and their labels", [build_example], build)
    add_params(parser, graph, "harness")
    examples = ["hooks test", "hooks test --junit report.xml"]
    parser = add_command(inner, "test", "give the corpus to today's hooks and say what differs", examples, test)
    add_params(parser, graph, "harness", "claude_dir")
    parser.add_argument("--junit", metavar="FILE", type=file_argument, help="also write the results as JUnit XML")


def export(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = with_sessions(plan_from(arguments, graph), "hook_export")
    return run_retro(plan, "hook_export", typed_command())


def build(arguments: argparse.Namespace, graph: Graph) -> int:
    """Needs no transcripts and no project."""
    plan, step = plan_from(arguments, graph), "corpus_build"
    require_harness(plan)
    with taking_turns(plan), scratch_folder() as scratch:
        plan = replace(plan, scratch=scratch)
        return execute(plan, [step], Reporter(plan, None, typed_command()), only=step)


def label(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    if unlabelled := join_fixtures(read_exports(plan.existing("exports"))).unlabelled:
        interview(unlabelled)
    else:
        say(f"No block in {plan.path('exports').parent} is waiting for a label.")
    return 0


def test(arguments: argparse.Namespace, graph: Graph) -> int:
    """Needs no transcripts, and writes nothing in the harness."""
    require_unix("`hooks test`")
    plan = plan_from(arguments, graph)
    require_harness(plan)
    results, left_out = _replayed(plan)
    for line in terminal_lines(results, left_out) if results else [f"No cases yet in {plan.path('corpus')}."]:
        say(line)
    if arguments.junit:
        write_bytes(arguments.junit, junit_xml(results))
    return CHECK_FAILED if any(result.fails for result in results) else 0


def _replayed(plan: Plan) -> tuple[list[Result], list[str]]:
    """With the places whose hooks could not be read."""
    # Imported only now, because every other command would start slower.
    from harness_retro.hooks.replay.inputs import setup_of
    from harness_retro.hooks.replay.replaying import replay

    cases = read_corpus(plan.path("corpus"))
    warn_if_outdated(plan.path("corpus"), cases, join_fixtures(read_exports(plan.existing("exports"))))
    if not cases:
        return [], []
    harness = plan.params["harness"]
    # The project may have hooks of its own, which the last retro replayed too.
    last = last_run(plan).get("project")
    project = plan.params["project"].path if plan.params["project"] else last.text if last else None
    setup = setup_of(harness, project, plan.params["claude_dir"], plan.settings)
    redact = Redactor(plan.settings.secret_patterns)
    left_out = list(map(redact, setup.client.left_out))
    if (results := replay(cases, setup, redact)) is None:
        files = ", ".join(setup.settings.settings) or "any file"
        raise BadInputError(
            f"{harness} has no hook settings in {files}, so every case is unreplayable; "
            "name the file that has them in the setting hooks.settings."
            + "".join(f" Left out: {place}." for place in left_out)
        )
    return results, left_out
