"""`harness-retro publish`."""

import argparse
import re
from typing import Any

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core import paths
from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.system import path_from
from harness_retro.engine.choice import choose_drafted_retro, require_harness, require_project
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import saved_as
from harness_retro.engine.workspace import taking_turns
from harness_retro.hooks.corpus import build_cases, read_corpus
from harness_retro.hooks.export import read_exports
from harness_retro.hooks.fixtures import join_fixtures, require_labels
from harness_retro.hooks.labels import read_labels
from harness_retro.language.translation import Language
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git
from harness_retro.retros.document import read_document

_FILES = ("draft", "kept_metrics", "correction_labels", "exports", "hook_labels", "corpus")
_EXAMPLES = ["publish", "publish --dry-run", "publish --name 2026-11-01 --issue 12", "publish ~/p --issue-only"]


def register(commands: Commands, graph: Graph) -> None:
    parser = add_command(commands, "publish", "commit the retro, push it and open its pull request", _EXAMPLES, publish)
    add_params(parser, graph, "project", "name", "harness", "lang")
    parser.add_argument("--issue", metavar="N", type=_issue_number, help="link this issue and open none")
    parser.add_argument("--issue-only", action="store_true", help="open the issue and stop; needs no draft yet")
    parser.add_argument("--dry-run", action="store_true", help="make the checks and say what would be done")


def _issue_number(text: str) -> int:
    if not re.fullmatch(r"#?[1-9][0-9]{0,8}", text.strip()):
        raise argparse.ArgumentTypeError(f"'{text}' is not the number of an issue")
    return int(text.strip("# "))


def publish(arguments: argparse.Namespace, graph: Graph) -> int:
    # Imported only now, because they load the HTTP client and the Markdown parser.
    from harness_retro.publishing.forge import find_remote
    from harness_retro.publishing.publication import Publication
    from harness_retro.publishing.texts import Texts

    plan = plan_from(arguments, graph)
    require_harness(plan)
    if (top := git.top_level(plan.params["harness"])) is None:
        raise BadInputError(f"{plan.params['harness']} is no git repository; publish from a clone of the harness.")
    with taking_turns(plan):
        plan = choose_drafted_retro(plan)
        if not arguments.issue_only:
            _require_finished(plan)
        redact = Redactor(plan.settings.secret_patterns)
        publication = Publication(
            top=top,
            patterns=tuple(path_from(top, plan.path(file)) for file in _FILES),
            remote=find_remote(top, plan.settings.get("publish.forge", str)),
            texts=Texts(plan.params["name"], redact(_project_name(plan)), Language(plan.path("phrases"))),
            record_file=plan.path("published"),
            named_issue=arguments.issue,
            long_lived=plan.settings.get("leftovers.keep", list[str]),
            invented_inputs=_invented_inputs(plan),
            redact=redact,
        )
        say(f"{publication.texts.title}, to {publication.remote}\n")
        if arguments.dry_run:
            publication.rehearse(arguments.issue_only)
        elif arguments.issue_only:
            publication.open_issue()
        else:
            publication.publish()
    return 0


def _require_finished(plan: Plan) -> None:
    fixtures = join_fixtures(read_exports(plan.existing("exports")))
    require_labels(fixtures)
    saved = saved_as(plan, plan.params["name"])
    if not plan.path("draft").exists() or (saved and saved.is_waiting):
        state = "is older than its labels" if plan.path("draft").exists() else "is not written yet"
        raise BadInputError(f"{plan.path('draft')} {state}; run the retro to its end, or name another in --name.")
    read_document(plan.path("draft"))
    if read_corpus(plan.path("corpus")) != build_cases(fixtures):
        warn(f"{plan.path('corpus')} is not what the labels now give; run the retro and publish again.")


def _project_name(plan: Plan) -> str:
    saved = saved_as(plan, plan.params["name"])
    project, project_id = (saved.project, saved.project_id) if saved else (None, None)
    if not project and not plan.path("draft").exists():
        require_project(plan, "harness-retro publish ~/p --issue-only")
    folder = project or getattr(plan.params["project"], "path", str(plan.params["harness"]))
    return str(project_id or plan.params["project_id"] or paths.file_name(folder))


def _invented_inputs(plan: Plan) -> list[Any]:
    labels = (label for path in plan.existing("hook_labels") for label in read_labels(path).labels.values())
    return [label.input for label in labels if label.input]
