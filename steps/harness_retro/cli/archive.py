"""`harness-retro archive`: the event store, without a retro."""

import argparse
import os
from pathlib import Path

from harness_retro.cli.options import Commands, add_command, add_params, plan_from
from harness_retro.core.console import columns, say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.period import local_day
from harness_retro.core.text import counted, one_line, size_text
from harness_retro.engine import parameters
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.settings import Given
from harness_retro.measures.prices import Prices
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.files import Head
from harness_retro.transcripts.folders import list_transcripts
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store import archiving, forgetting
from harness_retro.transcripts.store.access import copies_set_aside, with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.history import History, no_sessions
from harness_retro.transcripts.store.intake import Intake
from harness_retro.transcripts.store.patterns import allow

_EXAMPLES = ["archive", "archive --install", "archive --status", "archive --forget ~/p", "archive --rewrite ~/p"]
_COLUMNS = ("Sessions", "Store alone", "First", "Last", "Transcripts", "Project")


def register(commands: Commands, graph: Graph) -> None:
    purpose = "take every project's transcripts into the event store, before the client deletes them"
    parser = add_command(commands, "archive", purpose, _EXAMPLES, archive)
    add_params(parser, graph, "claude_dir")
    parser.add_argument(
        "--harness", metavar="DIR", help="also use this harness's settings, such as its secret patterns"
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--status", action="store_true", help="show what the store holds, and take nothing in")
    either.add_argument(
        "--rewrite", metavar="PROJECT", help="erase from the project's history even what a wide secret pattern matches"
    )
    either.add_argument("--forget", metavar="PROJECT", help="remove the project from the store for good")
    either.add_argument("--install", action="store_true", help="have the client run this whenever a session ends")
    either.add_argument("--uninstall", action="store_true", help="remove that hook from the client's settings")
    parser.add_argument("--dry-run", action="store_true", help="show what those two would change, and write nothing")


def archive(arguments: argparse.Namespace, graph: Graph) -> int:
    # A hook runs in whatever repository the session was in, and that must not choose what is archived.
    plan = plan_from(arguments, graph, in_harness=arguments.rewrite is not None)
    require_harness(plan)
    if arguments.install or arguments.uninstall:
        _set_up_the_hook(plan, arguments)
    elif arguments.dry_run:
        raise BadInputError("--dry-run shows a change to the client's settings; add --install or --uninstall.")
    elif arguments.status:
        _show(plan)
    elif arguments.forget is not None:
        _forget(plan, Given(arguments.forget, "--forget", Path.cwd()))
    elif arguments.rewrite is not None:
        _rewrite(plan, Given(arguments.rewrite, "--rewrite", Path.cwd()))
    else:
        _take_in(plan)
    return 0


def _set_up_the_hook(plan: Plan, arguments: argparse.Namespace) -> None:
    # Imported only now, because the hook itself must start quickly.
    from harness_retro.scaffold import archive_hook

    handler = archive_hook.archive_handler(plan.home, plan.params["harness"] if arguments.harness else None)
    redact = Redactor(plan.settings.secret_patterns)
    for folder in _client_folders(plan, is_named=arguments.claude_dir is not None):
        if arguments.install:
            archive_hook.install(folder / "settings.json", handler, redact, arguments.dry_run)
        else:
            archive_hook.uninstall(folder / "settings.json", redact, arguments.dry_run)


def _client_folders(plan: Plan, is_named: bool) -> tuple[Path, ...]:
    """Never those of the setting `claude_dir`, which may list backups and other people's transcripts."""
    spec = plan.graph.pipeline.params["claude_dir"]
    if not is_named:
        own = Given(os.environ.get(spec.env or "") or spec.default or "", spec.env or "", Path.cwd())
        plan = plan.with_params(claude_dir=parameters.parse(spec, own))
    elif absent := [folder for folder in plan.params["claude_dir"] if not folder.is_dir()]:
        raise BadInputError(f"{absent[0]} does not exist; point --claude-dir at the client's folder.")
    return tuple(plan.params["claude_dir"])


def _take_in(plan: Plan) -> None:
    path, claude_dirs, patterns = plan.path("store"), plan.params["claude_dir"], plan.settings.secret_patterns
    roots, workers = list(map(reader().root, claude_dirs)), plan.settings.get("store.workers", int)
    absent = [f"{root} does not exist" for root in roots if not root.is_dir()]
    if len(absent) == len(claude_dirs):
        raise BadInputError(f"{', '.join(absent)}; point --claude-dir at the folder that holds {roots[0].name}/.")

    def take_in(store: Store) -> archiving.Archived:
        done, intake = archiving.archive(store, claude_dirs, patterns, workers)
        _learn_prices(plan, done.read, intake)
        return done

    done = with_store(path, take_in)
    for fault in absent + [f"could not read {file.path}: {reason}" for file, reason in done.unreadable.items()]:
        warn(f"{fault}; going on without it.")
    taken = f"Took in {size_text(done.read_bytes)} from {len(done.read):,} of" if done.read else "Nothing new in"
    say(f"{taken} {counted(done.files, 'transcript')}. The event store is {path}, {size_text(path.stat().st_size)}.")
    if done.left_out:
        say(f"Left out {counted(done.left_out, 'transcript')} of forgotten projects.")


def _learn_prices(plan: Plan, heads: list[Head], intake: Intake) -> None:
    """The price library is slow to load, so a new model is looked up now and the next retro need not."""
    prices, notes = Prices(plan.path("prices")), map(intake.brief_of, heads)
    prices.dollars_by_model(turns for it in notes if it and it.tally for turns in it.tally.turns)
    prices.save()


def _rewrite(plan: Plan, named: Given) -> None:
    project = parameters.parse(plan.graph.pipeline.params["project"], named).with_also(plan.params["also"])
    claude_dirs = plan.params["claude_dir"]
    if not (patterns := plan.settings.secret_patterns):
        raise BadInputError("secrets.patterns is empty; name the harness that has the patterns in --harness.")

    def rewrite(store: Store) -> int:
        history = History(store, project, claude_dirs, list_transcripts(project, claude_dirs))
        if not history.placement.sessions:
            raise no_sessions(project, None, claude_dirs, history.placement)
        allow(store, patterns, project)
        history.take_in(patterns, plan.settings.get("store.workers", int))
        store.start_generation()
        return len(history.placement.sessions)

    sessions = counted(with_store(plan.path("store"), rewrite), "session")
    say(f"Erased the matches of {counted(len(patterns), 'pattern')} from {sessions} of {project.path}.")
    say("From now on each retro of that project erases them from its new sessions too.")
    _warn_of_copies(plan.path("store"))


def _show(plan: Plan) -> None:
    path, zone, redact = plan.path("store"), plan.params["timezone"], Redactor(plan.settings.secret_patterns)
    held = with_store(path, archiving.holdings) if path.exists() else []
    if not held:
        say(f"The event store, {path}, holds nothing; `harness-retro archive` fills it.")
        return
    rows = [_COLUMNS] + [
        (
            *(f"{it.sessions:,}", f"{it.stored_only:,}"),
            *(local_day(it.first_record, zone), local_day(it.last_record, zone)),
            *(size_text(it.transcript_bytes), one_line(redact(it.project))),
        )
        for it in held
    ]
    say(columns(rows))
    sessions = counted(sum(it.sessions for it in held), "session")
    say(f"\n{sessions} of {counted(len(held), 'project')} in {path}, {size_text(path.stat().st_size)}.")


def _forget(plan: Plan, named: Given) -> None:
    # Parsed for its checks alone: a retro takes a worktree for its main checkout, which must not be erased here.
    parameters.parse(plan.graph.pipeline.params["project"], named)
    path, project = plan.path("store"), parameters.exact_folder(named.text.strip(), named)
    if sessions := with_store(path, lambda store: forgetting.forget(store, project)):
        say(f"Removed {counted(len(sessions), 'session')} of {project.path} from the event store.")
    else:
        say(f"The event store holds nothing of {project.path}; `harness-retro archive --status` lists what it holds.")
    say("`archive` leaves that project out until a retro covers it. Its transcripts and retros are untouched.")
    _warn_of_copies(path)


def _warn_of_copies(path: Path) -> None:
    for copy in copies_set_aside(path):
        warn(f"{copy} may still hold the project; delete that file too.")
