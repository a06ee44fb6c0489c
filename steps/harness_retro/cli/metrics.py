"""`harness-retro metrics`: the numbers alone. It needs no labels and leaves nothing in the harness."""

import argparse
import sys
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from harness_retro.cli.options import (
    Commands,
    add_command,
    add_params,
    file_argument,
    plan_from,
    with_sessions,
)
from harness_retro.core.console import emit, say, warn
from harness_retro.core.errors import BadInputError, NoSessionsError
from harness_retro.core.files import json_bytes, read_json, read_record, write_json
from harness_retro.core.project import Project
from harness_retro.core.scratch import scratch_folder
from harness_retro.engine.graph import Graph
from harness_retro.engine.parameters import flag_of
from harness_retro.engine.plan import Plan
from harness_retro.engine.reporter import Reporter
from harness_retro.engine.retro_period import choose_period
from harness_retro.engine.runner import execute, typed_command
from harness_retro.language.translation import Language
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import Candidate, by_strength
from harness_retro.measures.comparison import TableSettings, table_rows
from harness_retro.measures.measuring import keep_review
from harness_retro.measures.metrics_file import MetricsFile, read_metrics
from harness_retro.render.quotes import Quoter
from harness_retro.render.table import numbers_table
from harness_retro.retros.shrinking import what_is_lost

_EXAMPLES = [
    "metrics --since 2026-10-11",
    "metrics ~/p --corrections",
    "metrics ~/p --markdown --prev docs/retro/2026-10-11.metrics.json",
    "metrics --from docs/retro/2026-11-01.metrics.json --markdown",
]


def register(commands: Commands, graph: Graph) -> None:
    parser = add_command(commands, "metrics", "print a project's metrics as JSON or as a table", _EXAMPLES, metrics)
    add_params(parser, graph, "project", "also", "since", "until", "harness", "claude_dir", "lang")
    add_file = partial(parser.add_argument, metavar="FILE", type=file_argument)
    add_file("--out", help="write the metrics here; an existing file gives the default period")
    parser.add_argument("--corrections", action="store_true", help="print the candidates for corrections")
    parser.add_argument("--markdown", action="store_true", help="print Markdown in place of JSON")
    add_file("--prev", help="compare with this metrics file; implies --markdown")
    add_file("--from", dest="saved", help="take the metrics from this file and count nothing")


def metrics(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    previous = read_metrics(arguments.prev) if arguments.prev else MetricsFile()
    return (_from_a_file if arguments.saved else _counted)(arguments, plan, previous)


def _from_a_file(arguments: argparse.Namespace, plan: Plan, previous: MetricsFile) -> int:
    _refuse_counting_flags(arguments)
    saved = read_metrics(arguments.saved)
    if saved.scope.project:
        _check_previous(arguments, previous, Project(saved.scope.project), saved.scope.project_id)
    if arguments.markdown or arguments.prev:
        _print_markdown([_table(plan, saved, previous)])
    else:
        # As it stands, with any keys that this release does not know.
        emit(json_bytes(read_json(arguments.saved)))
    return 0


def _counted(arguments: argparse.Namespace, plan: Plan, previous: MetricsFile) -> int:
    if plan.params["project"] is None:
        plan = with_sessions(plan, "metrics")
    _check_previous(arguments, previous, plan.params["project"], plan.params["project_id"])
    overwritten = _read_out(arguments.out, plan)
    plan, why_period = choose_period(plan, overwritten.scope, before=None)
    with scratch_folder() as scratch:
        plan = replace(plan, scratch=scratch)
        steps = ["metrics", "corrections"] if arguments.corrections else ["metrics"]
        if exit_code := execute(plan, steps, Reporter(plan, None, typed_command(), is_quiet=True)):
            if exit_code == NoSessionsError.exit_code and not arguments.since:
                say(f"The period was chosen for you ({why_period}); --since sets another.", sys.stderr)
            return exit_code
        counted = keep_review(read_metrics(plan.path("metrics")), overwritten)
        candidates = read_record(plan.path("candidates"), list[Candidate]) if arguments.corrections else []
    if unpriced := counted.unmeasured_parts(catalogue.cost_by_model.path):
        warn(f"no price is known for {', '.join(unpriced)}; the cost leaves those tokens out.")
    # Only a whole retro numbers findings. Any other file is the caller's to overwrite.
    if overwritten.findings is not None and (lost := what_is_lost(overwritten, counted)):
        remedy = "add --also or --claude-dir, or choose another --out"
        raise BadInputError(f"{arguments.out} counts {lost} that this run cannot find; {remedy}.")
    if arguments.out:
        write_json(arguments.out, counted.as_json())
    if arguments.markdown or arguments.prev:
        table = [_table(plan, counted, previous)] if arguments.prev or not arguments.corrections else []
        _print_markdown(table + ([_candidates(plan, candidates)] if arguments.corrections else []))
    elif arguments.corrections:
        emit(json_bytes([candidate.as_public() for candidate in candidates]))
    elif not arguments.out:
        emit(json_bytes(counted.as_json()))
    return 0


def _refuse_counting_flags(arguments: argparse.Namespace) -> None:
    for name in ("project", "also", "since", "until", "out", "corrections"):
        if getattr(arguments, name):
            raise BadInputError(f"--from counts nothing, so {flag_of(name)} has no use with it; leave one of them out.")


def _check_previous(
    arguments: argparse.Namespace, previous: MetricsFile, project: Project, project_id: str | None
) -> None:
    if not previous.scope.is_about(project, project_id):
        raise previous.scope.wrong_project_error(arguments.prev, "name a file of this project in --prev")


def _read_out(path: Path | None, plan: Plan) -> MetricsFile:
    # An empty file is what `mktemp` leaves.
    if path is None or not path.is_file() or not path.stat().st_size:
        return MetricsFile()
    existing = read_metrics(path)
    if not existing.scope.is_about(plan.params["project"], plan.params["project_id"]):
        raise existing.scope.wrong_project_error(path, "choose another --out")
    return existing


def _table(plan: Plan, now: MetricsFile, previous: MetricsFile) -> str:
    rows = table_rows(now, previous, plan.settings.get("table", TableSettings))
    return numbers_table(rows, Language(plan.path("phrases")))


def _candidates(plan: Plan, candidates: list[Candidate]) -> str:
    language = Language(plan.path("phrases"))
    quoter = Quoter(plan.params["project"].path, plan.params["timezone"], language)
    return quoter.candidates(by_strength(candidates)) or language.phrase("corrections.none")


def _print_markdown(parts: list[str]) -> None:
    emit("\n\n".join(parts).encode(errors="replace") + b"\n")
