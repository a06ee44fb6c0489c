"""`harness-retro projects`, `search` and `show`: the evidence in the event store."""

import argparse
import os
import re
import sys
from typing import TYPE_CHECKING

import msgspec

from harness_retro.cli.options import Commands, add_command, add_params, plan_from, with_sessions
from harness_retro.core.console import columns, emit, say, warn
from harness_retro.core.errors import BadInputError, NoSessionsError
from harness_retro.core.files import long_json_bytes
from harness_retro.core.period import Period, local_day
from harness_retro.core.text import counted, one_line, shell_word
from harness_retro.engine.choice import require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.folders import list_transcripts
from harness_retro.transcripts.lookalikes import find_lookalikes, warn_of
from harness_retro.transcripts.reader import reader
from harness_retro.transcripts.store import archiving
from harness_retro.transcripts.store.access import with_store
from harness_retro.transcripts.store.database import Store
from harness_retro.transcripts.store.history import History, no_sessions

# The rest is imported by the command that needs it, so that the others start no slower.
if TYPE_CHECKING:
    from harness_retro.lookup.projects import Listed
    from harness_retro.lookup.search import Found, Query

_SEARCHES = [
    "search ~/p 'no matches found' --failed",
    "search ~/p --calls 'Bash(gh pr *)' --since 2026-10-11",
    "search ~/p worktree --prompts --json",
    "search --hooks --failed",
    "search ~/p --calls Bash -- -rf",
]
_AROUND = 5


def register(commands: Commands, graph: Graph) -> None:
    parser = add_command(commands, "projects", "list the projects with their sessions and cost", ["projects"], projects)
    add_params(parser, graph, "claude_dir")

    parser = add_command(commands, "search", "find a project's prompts, calls or hook runs", _SEARCHES, search)
    add_params(parser, graph, "project")
    parser.add_late_argument("text", "TEXT", "in a prompt, a call's input or its error; in any case; needs PROJECT")
    parser.add_argument("--prompts", action="store_true", help="the owner's prompts")
    parser.add_argument("--calls", metavar="RULE", help="the calls that this permission rule matches; '*' for all")
    parser.add_argument("--hooks", action="store_true", help="hook runs")
    parser.add_argument("--failed", action="store_true", help="only what failed or was refused")
    parser.add_argument("--since", metavar="DATE", help="first day, YYYY-MM-DD; by default there is none")
    parser.add_argument("--json", action="store_true", help="print a list of rows")
    add_params(parser, graph, "until", "also", "claude_dir", "harness")

    examples = ["show toolu_01Hq3Xz", "show 3f2a9c1e --around 20", "show 2026-10-11-004"]
    parser = add_command(commands, "show", "show the exchange around an id", examples, show)
    parser.add_argument("id", metavar="ID", help="of a prompt, call, hook run, block or session; a beginning is enough")
    parser.add_argument(
        "--around", metavar="N", type=int, default=_AROUND, help=f"steps before and after; by default {_AROUND}"
    )
    add_params(parser, graph, "claude_dir", "harness")


def projects(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.lookup.projects import list_projects
    from harness_retro.measures.prices import Prices

    plan = plan_from(arguments, graph, in_harness=False)
    claude_dirs, patterns, prices = (
        plan.params["claude_dir"],
        plan.settings.secret_patterns,
        Prices(plan.path("prices")),
    )

    def listed(store: Store) -> list["Listed"]:
        _, intake = archiving.archive(store, claude_dirs, patterns, plan.settings.get("store.workers", int))
        return list_projects(intake, prices)

    if not (found := with_store(plan.path("store"), listed)):
        roots = ", ".join(str(reader().root(it)) for it in claude_dirs)
        raise NoSessionsError(f"No project has sessions in {roots}; name another folder in --claude-dir.")
    prices.save()
    redact, zone = Redactor(patterns), plan.params["timezone"]
    rows = [
        (f"{it.sessions:,}", local_day(it.last_record, zone), _cost(it), one_line(redact(it.project))) for it in found
    ]
    say(columns([("Sessions", "Last day", "Cost", "Project"), *rows]))
    sessions, dollars = counted(sum(it.sessions for it in found), "session"), sum(it.dollars for it in found)
    say(f"\n{sessions} of {counted(len(found), 'project')}, ${dollars:,.2f} at list prices.")
    if unpriced := sorted({model for it in found for model in it.unpriced}):
        say(f"+ No price is known for {one_line(', '.join(map(redact, unpriced)))}.")
    return 0


def _cost(it: "Listed") -> str:
    return "unknown+" if it.unpriced and not it.dollars else f"${it.dollars:,.2f}{'+' * bool(it.unpriced)}"


def search(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.lookup import search as searching
    from harness_retro.lookup.rows import row_of
    from harness_retro.lookup.wording import Wording

    plan = plan_from(arguments, graph)
    require_harness(plan)
    query, interpreter = _query(arguments, plan), reader().interpreter(plan.settings)
    if plan.params["project"] is None:
        plan = with_sessions(plan.with_params(since=None, until=None), "slice")
    project, claude_dirs = plan.params["project"].with_also(plan.params["also"]), plan.params["claude_dir"]

    def find(store: Store) -> "Found":
        history = History(store, project, claude_dirs, list_transcripts(project, claude_dirs))
        recipe = history.take_in(
            plan.settings.secret_patterns, plan.settings.get("store.workers", int), is_a_retro=False
        )
        warn_of(find_lookalikes(project, claude_dirs, store, plan.settings.secret_patterns))
        if not history.placement.sessions:
            raise NoSessionsError(f"{no_sessions(project, None, claude_dirs, history.placement)}{_hint(arguments)}")
        if not any(map(history.intake.end_of, history.placement.heads)):
            raise NoSessionsError(f"{project.path} was forgotten; a retro of it takes it into the event store again.")
        for path, reason in history.placement.unreadable.items():
            warn(f"could not read {path}: {reason}; going on without it.")
        return searching.search(history, recipe, interpreter, query)

    found = with_store(plan.path("store"), find)
    if found.unlogged and (query.calls or query.hooks):
        sessions = counted(found.unlogged, "session")
        warn(f"an earlier release stored {sessions} without hook runs and the calls that succeeded.")
    counts = f"{counted(len(found.cases), 'case')} in {counted(len({it.session for it in found.cases}), 'session')}."
    if arguments.json:
        emit(long_json_bytes(msgspec.to_builtins(list(map(row_of, found.cases)))))
        say(counts, sys.stderr)
    else:
        wording = Wording(interpreter, plan.params["timezone"])
        lines = [line for case in found.cases for line in wording.case(case, query.text)]
        say("\n".join([*lines, *[""] * bool(lines), counts]))
    return 0


def _hint(arguments: argparse.Namespace) -> str:
    """A lone word is the project, though it may have been meant as the text."""
    word = arguments.project
    if arguments.text or not word or re.search(r"[\\/]", word) or os.path.isdir(word):
        return ""
    return f"\nTo search for that text, name the project first: harness-retro search . {shell_word(word)}"


def _query(arguments: argparse.Namespace, plan: Plan) -> "Query":
    from harness_retro.harness.permission_rules import TOOLS_WITH_PATTERNS, PermissionRule
    from harness_retro.lookup.projects import ALL_TIME
    from harness_retro.lookup.search import Query

    rule = None if arguments.calls is None else PermissionRule.parse(arguments.calls.strip())
    if arguments.calls is not None and (rule is None or not re.fullmatch(r"[\w*.:-]+", rule.tool)):
        raise BadInputError(f"--calls cannot be '{arguments.calls}'; write a permission rule, such as 'Bash(gh pr *)'.")
    if rule and (meant := [it for it in TOOLS_WITH_PATTERNS if it.lower() == rule.tool.lower() and it != rule.tool]):
        raise BadInputError(f"--calls names the tool '{rule.tool}'; the client spells it '{meant[0]}'.")
    if rule and not rule.can_be_judged:
        raise BadInputError(f"a rule for {rule.tool} takes no pattern; name the tool alone, and search for the text.")
    # A period in a settings file is a retro's.
    since, until = (plan.params[name] if getattr(arguments, name) else None for name in ("since", "until"))
    if since and until and until < since:
        raise BadInputError(f"--until {until} is before --since {since}; swap them.")
    has_no_kind = not (arguments.prompts or arguments.hooks or rule)
    return Query(
        Period(since or ALL_TIME.since, until, plan.params["timezone"]),
        (arguments.text or "").lower(),
        prompts=arguments.prompts or (has_no_kind and not arguments.failed),
        calls=has_no_kind or rule is not None or (arguments.failed and not arguments.hooks),
        hooks=arguments.hooks,
        rule=rule,
        only_failed=arguments.failed,
    )


def show(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    if arguments.around < 0:
        raise BadInputError(f"--around cannot be {arguments.around}; give a number of steps, 0 or more.")
    show_exchange(plan, _id_in_the_store(arguments.id.strip().strip("`"), plan), arguments.around)
    return 0


def show_exchange(plan: Plan, wanted: str, around: int) -> None:
    from harness_retro.lookup.exchange import find_exchange
    from harness_retro.lookup.wording import Wording

    interpreter, redact = reader().interpreter(plan.settings), Redactor(plan.settings.secret_patterns)
    exchange = with_store(plan.path("store"), lambda store: find_exchange(store, wanted, interpreter, redact))
    say("\n".join(Wording(interpreter, plan.params["timezone"]).exchange(exchange, around)))


def _id_in_the_store(typed: str, plan: Plan) -> str:
    """A block's id belongs to the harness, whose export names the call."""
    from harness_retro.hooks.export import read_exports

    if not typed:
        raise BadInputError("ID is empty; give the id of a prompt, a call or a session, as `search` prints it.")
    if re.fullmatch(r"RT-\d+", typed, re.IGNORECASE):
        raise BadInputError(
            f"{typed} is a finding, which the draft shows; give the session or id of one of its examples."
        )
    if not re.match(r"\d{4}-\d\d-\d\d", typed):
        return typed
    rows = [row for rows in read_exports(plan.existing("exports")).values() for row in rows if row.id.startswith(typed)]
    rows = [row for row in rows if row.id == typed] or rows
    if len(rows) > 1:
        raise BadInputError(f"'{typed}' begins the ids of {len(rows)} blocks; give more of one, such as {rows[0].id}.")
    return rows[0].call_id if rows else typed
