"""`harness-retro leftovers`. It changes no repository and leaves nothing in the harness."""

import argparse
from pathlib import Path

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import emit, warn
from harness_retro.core.files import json_bytes
from harness_retro.engine.default_project import with_project
from harness_retro.engine.graph import Graph
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.leftovers import leftovers_gaps, leftovers_table
from harness_retro.repos.branches import LeftoverSettings
from harness_retro.repos.search import find_leftovers


def register(commands: Commands, graph: Graph) -> None:
    examples = ["leftovers", "leftovers ~/p --fetch --markdown"]
    purpose = "list the branches, worktrees and files that finished tasks left"
    parser = add_command(commands, "leftovers", purpose, examples, leftovers)
    add_params(parser, graph, "project", "fetch", "harness", "lang")
    parser.add_argument("--markdown", action="store_true", help="print Markdown in place of JSON")


def leftovers(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = with_project(plan_from(arguments, graph), Path.cwd())
    project, retros = plan.params["project"].path, plan.path("draft").parent
    found = find_leftovers(project, plan.params["fetch"], plan.settings.get("leftovers", LeftoverSettings), retros)
    for gap in found.unmeasured:
        warn(f"{gap.repo}: {': '.join(filter(None, (gap.reason.replace('-', ' '), gap.detail)))}.")
    if arguments.markdown:
        language = Language(plan.path("phrases"))
        text = markdown.paragraphs(leftovers_table(found, language), markdown.bullets(leftovers_gaps(found, language)))
        emit(text.encode(errors="replace") + b"\n")
    else:
        emit(json_bytes(found))
    return 0
