"""`harness-retro bridge`: push, status, retry, bundle and agent."""

import argparse
from typing import TYPE_CHECKING

from harness_retro.cli.options import Commands, add_command, add_params, file_argument, home_and_settings, plan_from
from harness_retro.core.console import say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_bytes
from harness_retro.core.system import require_unix
from harness_retro.core.text import counted, one_line, shorten
from harness_retro.engine.choice import choose_drafted_retro, require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan
from harness_retro.engine.saved import retros_of
from harness_retro.language.translation import Language
from harness_retro.redaction.redactor import Redactor

if TYPE_CHECKING:
    from harness_retro.bridge.push import Push

_PUSH = ["bridge push --dry-run", "bridge push", "bridge push --name 2026-11-01"]
_STATUS, _RETRY, _BUNDLE = "bridge status", "bridge retry 3f9a1c20b7e4", "bridge bundle --out agent.pyz"


def register(commands: Commands, graph: Graph) -> None:
    group = add_command(commands, "bridge", "carry the backlog into Jira", [*_PUSH[:2], _STATUS, _BUNDLE], None)
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = add_command(inner, "push", "queue the retro's backlog items, and what changed in them", _PUSH, push)
    add_params(parser, graph, "project", "name", "harness", "lang")
    parser.add_argument("--harness-id", metavar="ID", help="say which harness this is; it is remembered")
    parser.add_argument("--dry-run", action="store_true", help="say what would be queued")
    add_command(inner, "status", "show the queue, the failures and the agents", [_STATUS], status)
    parser = add_command(inner, "retry", "queue a failed or uncertain command again", [_RETRY], retry)
    parser.add_argument("id", metavar="ID", help="as `bridge status` shows it")
    parser = add_command(inner, "bundle", "write the agent as one file for Python 3.9 or newer", [_BUNDLE], bundle)
    parser.add_argument("--out", metavar="FILE", type=file_argument, required=True, help="the file to write")
    # The agent has its own parser, so here no word is a flag.
    parser = inner.add_parser("agent", help="run the agent on this machine", add_help=False, prefix_chars="\0")
    parser.add_argument("words", nargs="*")
    parser.set_defaults(handler=agent)


def push(arguments: argparse.Namespace, graph: Graph) -> int:
    plan = plan_from(arguments, graph)
    require_harness(plan)
    plan = choose_drafted_retro(plan)
    if not plan.path("draft").is_file():
        raise BadInputError(f"{plan.path('draft')} is not written yet; run the retro, or name another in --name.")
    done = _queue(plan, arguments.harness_id, arguments.dry_run)
    say(f"Retro {done.retro} of the harness {done.harness}, to the Jira project {done.target.project}")
    if done.keys:
        say(f"In Jira already: {', '.join(f'{number} {key}' for number, key in done.keys.items())}")
    say("")
    for change in done.changes:
        say(f"  {' '.join(filter(None, (change.item, change.key)))}  {shorten(one_line(change.action), 110)}")
    for warning in done.warnings:
        warn(warning)
    if not done.changes:
        say("Nothing new to queue; `harness-retro bridge status` shows how earlier commands fared.")
    elif arguments.dry_run:
        say(f"\nWould queue {counted(len(done.changes), 'command')}.")
    else:
        say(f"\nQueued {counted(len(done.changes), 'command')} for the agent; see `harness-retro bridge status`.")
    return 0


def _queue(plan: Plan, named_id: str | None, is_rehearsal: bool) -> "Push":
    from harness_retro.bridge import identity, wording
    from harness_retro.bridge.backlog import read_backlog
    from harness_retro.bridge.database import transaction
    from harness_retro.bridge.push import Push, choose_target

    if named_id is not None and not identity.ID.fullmatch(named_id):
        raise BadInputError(f"--harness-id cannot be '{named_id}'; use up to 40 of a-z, 0-9, dashes and underscores.")
    _, users_settings = home_and_settings(plan.graph)
    target = choose_target(plan.settings, users_settings, plan.home / "settings.yaml")
    # A harness's list replaces the user's, but what leaves the machine must pass both.
    redact = Redactor(dict.fromkeys([*users_settings.secret_patterns, *plan.settings.secret_patterns]))
    name, language = plan.params["name"], Language(plan.path("phrases"))
    backlog = read_backlog(plan.path("draft"), [retro.draft for retro in retros_of(plan) if retro.draft], redact)
    verdicts = wording.verdict_texts(plan.path("kept_metrics"), name, language)
    with transaction(plan.home, "rehearse" if is_rehearsal else "write") as sql:
        harness = identity.settle_id(sql, identity.Marks(plan.params["harness"]), named_id)
        done = Push(sql, harness, name, target, wording.source_line(name, language), warnings=backlog.warnings)
        done.run(backlog, {number: redact(text) for number, text in verdicts.items()})
    return done


def status(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.overview import read_overview

    overview = read_overview(home_and_settings(graph)[0])
    say(overview.totals)
    for heard in overview.agents:
        say(f"The agent {heard.name} was last heard {heard.ago}, at {heard.heard_at}.")
    if not overview.agents:
        say("No agent has been heard yet.")
    for group in (group for group in overview.groups if group.total):
        say(f"\n{group.title}")
        for line in group.lines:
            say(f"  {line.id}  {line.issue}  {line.action}" + (line.note and f"\n  {'':{len(line.id)}}  {line.note}"))
        if more := group.total - len(group.lines):
            say(f"  and {more:,} more")
        if group.advice:
            say(f"{group.advice} To retry: harness-retro bridge retry ID")
    return 0


def retry(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.database import transaction
    from harness_retro.bridge.queue import Queue

    with transaction(home_and_settings(graph)[0]) as sql:
        new_id = Queue(sql).retry(one_line(arguments.id).lower().encode(errors="replace").decode())
    say(f"Queued again, as {new_id}.")
    return 0


def bundle(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.bundle import bundle_bytes

    write_bytes(arguments.out, bundle_bytes())
    say(f"Wrote {arguments.out}. Copy it to a machine that reaches Jira, and start it there with python3.")
    return 0


def agent(arguments: argparse.Namespace, graph: Graph) -> int:
    require_unix("The bridge's agent")
    from harness_retro.bridge.agent.main import main

    return main(arguments.words, "harness-retro bridge agent")
