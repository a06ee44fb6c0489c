"""`harness-retro metrics`: the numbers alone. It needs no labels and leaves nothing in the harness."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from harness_retro.cli.options import Commands, add_command, add_params, file_argument, flag_of, plan_from
from harness_retro.core.console import emit, say
from harness_retro.core.errors import BadInputError, NoSessionsError
from harness_retro.core.files import Json, json_bytes, read_json, write_json
from harness_retro.core.project import Project
from harness_retro.engine.choice import require_project
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.retro_period import choose_period
from harness_retro.engine.runner import execute, typed_command
from harness_retro.language.translation import Language
from harness_retro.render.comparison import Comparison
from harness_retro.render.quotes import Quoter
from harness_retro.retros import kept
from harness_retro.retros.recount import keep_what_labels_gave

_EXAMPLES = [
    "metrics ~/p --since 2026-10-11",
    "metrics ~/p --corrections",
    "metrics ~/p --markdown --prev docs/retro/2026-10-11.metrics.json",
    "metrics --from docs/retro/2026-11-01.metrics.json --markdown",
]


def register(commands: Commands, graph: Graph) -> None:
    parser = add_command(commands, "metrics", "print a project's metrics as JSON or as a table", _EXAMPLES, metrics)
    add_params(parser, graph, "project", "since", "until", "harness", "claude_dir", "lang")
    file: Json = {"metavar": "FILE", "type": file_argument}
    parser.add_argument("--out", **file, help="write the metrics here; an existing file gives the default period")
    parser.add_argument("--corrections", action="store_true", help="print the candidates for corrections")
    parser.add_argument("--markdown", action="store_true", help="print Markdown in place of JSON")
    parser.add_argument("--prev", **file, help="compare with this metrics file; implies --markdown")
    parser.add_argument("--from", **file, dest="saved", help="take the metrics from this file and count nothing")


def metrics(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    previous = kept.read_metrics(arguments.prev) if arguments.prev else None
    if arguments.saved:
        _refuse_counting_flags(arguments)
        document = kept.read_metrics(arguments.saved)
        if document.get("project"):
            _check_previous(arguments, previous, Project(document["project"]), document.get("project_id"))
        _print(arguments, plan, document, previous, [])
        return 0

    require_project(plan, "harness-retro metrics ~/p")
    _check_previous(arguments, previous, plan.params["project"], plan.params["project_id"])
    earlier = _read_out(arguments.out, plan)
    plan, why_period = choose_period(plan, earlier, before=None)
    with TemporaryDirectory(prefix="harness-retro-") as scratch:
        plan = replace(plan, scratch=Path(scratch))
        steps = ["metrics", "corrections"] if arguments.corrections else ["metrics"]
        if exit_code := execute(plan, steps, Reporter(plan, None, typed_command(), is_quiet=True)):
            if exit_code == NoSessionsError.exit_code and not arguments.since:
                say(f"The period was chosen for you ({why_period}); --since sets another.", sys.stderr)
            return exit_code
        document = read_json(plan.path("metrics"))
        candidates = read_json(plan.path("corrections")) if arguments.corrections else []
    if earlier:
        keep_what_labels_gave(document, earlier)
    if arguments.out:
        write_json(arguments.out, document)
    _print(arguments, plan, document, previous, candidates)
    return 0


def _refuse_counting_flags(arguments: argparse.Namespace) -> None:
    for name in ("project", "since", "until", "out", "corrections"):
        if getattr(arguments, name):
            raise BadInputError(f"--from counts nothing, so {flag_of(name)} has no use with it; leave one of them out.")


def _check_previous(
    arguments: argparse.Namespace, previous: Json | None, project: Project, project_id: str | None
) -> None:
    if previous is not None and not kept.is_about(previous, project, project_id):
        raise kept.another_project(arguments.prev, previous, "name a file of this project in --prev")


def _read_out(path: Path | None, plan: Plan) -> Json | None:
    # An empty file is what `mktemp` leaves.
    if path is None or not path.is_file() or not path.stat().st_size:
        return None
    document = kept.read_metrics(path)
    if not kept.is_about(document, plan.params["project"], plan.params["project_id"]):
        raise kept.another_project(path, document, "choose another --out")
    return document


def _print(
    arguments: argparse.Namespace, plan: Plan, document: Json, previous: Json | None, candidates: list[Json]
) -> None:
    if arguments.markdown or arguments.prev:
        language, parts = Language(plan.path("phrases")), []
        if arguments.prev or not arguments.corrections:
            parts.append(Comparison(document, previous, plan.rules["table"], language).render())
        if arguments.corrections:
            parts.append(Quoter(document, language).candidates(candidates) or language.phrase("corrections.none"))
        emit("\n\n".join(parts).encode(errors="replace") + b"\n")
    elif arguments.corrections:
        emit(json_bytes(candidates))
    elif not arguments.out:
        emit(json_bytes(document))
