"""`harness-retro bridge`: push, status, retry, dismiss, bundle and agent."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from harness_retro.cli.options import Commands, add_command, add_params, file_argument, home_and_settings, plan_from
from harness_retro.core.console import aligned, say, warn
from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_bytes
from harness_retro.core.settings import Settings
from harness_retro.core.system import require_unix
from harness_retro.core.text import counted, one_line, shorten
from harness_retro.engine.choice import choose_drafted_retro, require_harness
from harness_retro.engine.graph import Graph
from harness_retro.engine.plan import Plan, make_plan
from harness_retro.engine.saved import retros_of
from harness_retro.engine.settings import Given
from harness_retro.language.translation import Language
from harness_retro.redaction.redactor import Redactor

if TYPE_CHECKING:
    from harness_retro.bridge.overview import Group
    from harness_retro.bridge.push import Push
    from harness_retro.bridge.queue import Queue
    from harness_retro.bridge.standing import Harness
    from harness_retro.bridge.target import JiraSettings

_PUSH = ["bridge push --dry-run", "bridge push", "bridge push --name 2026-11-01"]
_STATUS, _BUNDLE = "bridge status", "bridge bundle --out agent.pyz"
_NONE_FAILED = "No command has failed."


def register(commands: Commands, graph: Graph) -> None:
    group = add_command(commands, "bridge", "carry the backlog into Jira", [*_PUSH[:2], _STATUS, _BUNDLE], None)
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = add_command(inner, "push", "queue the retro's backlog items, and what changed in them", _PUSH, push)
    add_params(parser, graph, "project", "name", "harness", "lang")
    parser.add_argument("--harness-id", metavar="ID", help="say which harness this is; it is remembered")
    parser.add_argument("--dry-run", action="store_true", help="say what would be queued")
    parser = add_command(inner, "status", "show the items, the queue, the failures and the agents", [_STATUS], status)
    parser.add_argument("--all", action="store_true", help="cut no list short")
    for name, purpose, handler in (
        ("retry", "queue failed, uncertain or dismissed commands again, with today's settings", retry),
        ("dismiss", "give up on failed or uncertain commands; a retry brings them back", dismiss),
    ):
        parser = add_command(inner, name, purpose, [f"bridge {name} 3f9a1c20b7e4", f"bridge {name} --failed"], handler)
        parser.add_argument("ids", metavar="ID", nargs="*", help="as `bridge status` shows it")
        parser.add_argument("--failed", action="store_true", help="all that have failed")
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
    for number, command_id in done.dismissed.items():
        say(f"Dismissed: {number}; `harness-retro bridge retry {command_id}` brings it back.")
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
    from harness_retro.bridge.checkout import Checkout
    from harness_retro.bridge.database import transaction
    from harness_retro.bridge.push import Push
    from harness_retro.bridge.sightings import read_sightings

    if named_id is not None and not identity.ID.fullmatch(named_id):
        raise BadInputError(f"--harness-id cannot be '{named_id}'; use up to 40 of a-z, 0-9, dashes and underscores.")
    _, users_settings = home_and_settings(plan.graph)
    target = _target(plan, users_settings)
    # A harness's list replaces the user's, but what leaves the machine must pass both.
    redact = Redactor(dict.fromkeys([*users_settings.secret_patterns, *plan.settings.secret_patterns]))
    name, language = plan.params["name"], Language(plan.path("phrases"))
    drafts, checkout = [retro.draft for retro in retros_of(plan) if retro.draft], Checkout(plan.params["harness"])
    verdicts = wording.verdict_texts(plan.path("kept_metrics"), name, language)
    with transaction(plan.home, "rehearse" if is_rehearsal else "write") as sql:
        harness = identity.settle_id(sql, identity.Marks(plan.params["harness"]), named_id)
        backlog = read_backlog(plan.path("draft"), drafts, redact, checkout, read_sightings(sql, harness))
        done = Push(sql, harness, name, target, wording.source_line(name, language), warnings=backlog.warnings)
        done.run(backlog, {number: redact(text) for number, text in verdicts.items()})
    return done


def _target(plan: Plan, users_settings: Settings) -> "JiraSettings":
    from harness_retro.bridge.target import choose_target

    return choose_target(plan.settings, users_settings, plan.home / "settings.yaml")


def status(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.agent.hub import TOKEN_VARIABLE
    from harness_retro.bridge.overview import ROWS, read_overview

    rows = None if arguments.all else ROWS
    # A hub may have a token that this shell lacks.
    has_token = True if os.environ.get(TOKEN_VARIABLE, "").strip() else None
    overview = read_overview(*home_and_settings(graph), has_token, rows)
    for warning in overview.warnings:
        say(f"Warning: {warning}\n")
    say(overview.totals)
    for heard in overview.agents:
        say(f"The agent {heard.name} was last heard {heard.ago}, at {heard.heard_at}.")
    if not overview.agents:
        say("No agent has been heard yet.")
    if overview.steps:
        say("\n".join(["\nTo set up", *(f"  {number}. {step}" for number, step in enumerate(overview.steps, start=1))]))
    for group in overview.groups.values():
        if group.total:
            _say_group(group)
    for harness in overview.harnesses:
        _say_items(harness, rows)
    return 0


def _say_group(group: "Group") -> None:
    say(f"\n{group.title}")
    for line in group.lines:
        say(f"  {line.id}  {line.issue}  {line.action}" + (line.note and f"\n  {'':{len(line.id)}}  {line.note}"))
    _say_rest(group.total - len(group.lines))
    if group.advice:
        say(group.advice)


def _say_items(harness: "Harness", rows: int | None) -> None:
    say(f"\nItems of {harness.source}")
    table = [(item.number, item.key or "-", item.standing, shorten(item.title, 70)) for item in harness.items[:rows]]
    for line in aligned(table):
        say(f"  {line}")
    _say_rest(len(harness.items) - len(table))


def _say_rest(count: int) -> None:
    if count:
        say(f"  and {count:,} more; --all lists them")


def retry(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.database import transaction
    from harness_retro.bridge.queue import Queue
    from harness_retro.bridge.retrying import retry_commands

    home, users_settings = home_and_settings(graph)

    def target_of(harness: Path) -> "JiraSettings":
        plan = make_plan(graph, {"harness": Given(str(harness), "the harness", harness)}, Path.cwd())
        try:
            return _target(plan, users_settings)
        except BadInputError as error:
            raise BadInputError(f"{harness}: {error}") from None

    with transaction(home) as sql:
        done = retry_commands(sql, _chosen(arguments, Queue(sql)), Path.cwd(), target_of)
    for folder, it in done.targets.items():
        say(f"Settings for {folder}: project {it.project}, issue type {it.issue_type}, done status {it.done_status}")
    if done.unchanged:
        warn(
            f"the `jira` settings of {', '.join(done.unchanged)} stay as they were pushed, because the harness's "
            "folder is gone; to change them, run `harness-retro bridge push` in a checkout of it."
        )
    say(f"Queued again, as {', '.join(done.new_ids)}." if done.new_ids else _NONE_FAILED)
    return 0


def dismiss(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.database import transaction
    from harness_retro.bridge.queue import Queue

    with transaction(home_and_settings(graph)[0]) as sql:
        behind = {command_id: Queue(sql).dismiss(command_id) for command_id in _chosen(arguments, Queue(sql))}
    for command_id, count in behind.items():
        say(f"Dismissed {command_id}" + (f", and {counted(count, 'command')} that waited for it." if count else "."))
    say("To bring one back: `harness-retro bridge retry ID`." if behind else _NONE_FAILED)
    return 0


def _chosen(arguments: argparse.Namespace, queue: "Queue") -> list[str]:
    if not (arguments.ids or arguments.failed):
        raise BadInputError("name a command's ID, as `harness-retro bridge status` shows it, or give --failed.")
    named = [one_line(word).lower().encode(errors="replace").decode() for word in arguments.ids]
    return list(dict.fromkeys([*named, *(queue.failures() if arguments.failed else ())]))


def bundle(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.bridge.bundle import bundle_bytes

    write_bytes(arguments.out, bundle_bytes())
    say(f"Wrote {arguments.out}. Copy it to a machine that reaches Jira, and start it there with python3.")
    return 0


def agent(arguments: argparse.Namespace, graph: Graph) -> int:
    require_unix("The bridge's agent")
    from harness_retro.bridge.agent.main import main

    return main(arguments.words, "harness-retro bridge agent")
