"""`harness-retro watchdog`. It reads the user's own settings alone."""

import argparse
import shutil
import signal
import sys
import time
from functools import partial
from typing import TYPE_CHECKING

from harness_retro.cli.options import Commands, Handler, Parser, add_command, file_argument, home_and_settings
from harness_retro.core.console import aligned, say, warn
from harness_retro.core.errors import explain
from harness_retro.core.system import require_unix
from harness_retro.core.text import counted, one_line
from harness_retro.engine.graph import Graph
from harness_retro.engine.settings import home

if TYPE_CHECKING:
    from harness_retro.watchdog.operations import Watchdog
    from harness_retro.watchdog.overview import Row


def register(commands: Commands, graph: Graph) -> None:
    examples = ["watchdog install --dry-run", "watchdog status", "watchdog reset 3f2a"]
    group = add_command(commands, "watchdog", "bring stalled sessions back", examples, None)
    inner = group.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(handler: Handler, purpose: str, example: str = "") -> Parser:
        name = handler.__name__
        return add_command(inner, name, purpose, [f"watchdog {name} {example}".strip()], partial(_on_unix, handler))

    setups = [
        add(install, "add the heartbeat hooks and start a two-minute timer", "--dry-run"),
        add(uninstall, "remove the hooks and the timer"),
    ]
    for parser in setups:
        text = "the client's settings file; by default the user's own"
        parser.add_argument("--settings", metavar="FILE", type=file_argument, help=text)
    add(status, "list the sessions, their states and what happens next")
    for parser in (*setups, add(tick, "run one cycle", "--dry-run")):
        parser.add_argument("--dry-run", action="store_true", help="show what would happen, and change nothing")
    add(run, "run a cycle every two minutes, where there is no timer")
    parser = add(reset, "end a session's escalation and backoff, or the wait for a usage limit", "3f2a")
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("session", metavar="SESSION", nargs="?", help="its id, or a beginning that no other has")
    either.add_argument("--limit", action="store_true", help="the usage limit is over before the reset that it named")
    add(beat, "record the hook event on stdin", "< event.json")


def _on_unix(handler: Handler, arguments: argparse.Namespace, graph: Graph) -> int:
    require_unix("The watchdog")
    return handler(arguments, graph)


def beat(_arguments: argparse.Namespace, _graph: Graph) -> int:
    """Reads no settings, so that a fault in them cannot reach a session."""
    from harness_retro.watchdog.beat import hook
    from harness_retro.watchdog.places import Places

    hook(str(Places(home()).sessions))
    return 0


def install(arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.watchdog import client_hooks, installation
    from harness_retro.watchdog.overview import notes_on_settings

    watchdog, settings = _watchdog(graph), arguments.settings or client_hooks.users_settings_file()
    (installation.show_install if arguments.dry_run else installation.install)(settings, watchdog.places)
    for note in notes_on_settings(watchdog):
        say(note)
    return 0


def uninstall(arguments: argparse.Namespace, _graph: Graph) -> int:
    from harness_retro.watchdog import client_hooks, installation
    from harness_retro.watchdog.places import Places

    settings = arguments.settings or client_hooks.users_settings_file()
    installation.uninstall(settings, Places(home().absolute()), arguments.dry_run)
    return 0


def status(_arguments: argparse.Namespace, graph: Graph) -> int:
    from harness_retro.watchdog.overview import overview_of

    overview = overview_of(_watchdog(graph))
    table = _table(overview.rows) if overview.rows else ["No sessions."]
    say("\n".join([*table, "", *(f"Warning: {it}" for it in overview.warnings), *overview.notes]))
    return 0


def _table(rows: "list[Row]") -> list[str]:
    """In a terminal that is too narrow for it, each session gets a few lines instead."""
    from harness_retro.watchdog.overview import COLUMNS

    lines = aligned([COLUMNS, *rows])
    if not sys.stdout.isatty() or max(map(len, lines)) <= shutil.get_terminal_size().columns:
        return lines
    lines = []
    for row in rows:
        lines.append(f"{row.session}  {row.state}  {row.since}")
        lines += [f"  {name:<6}  {text}" for name, text in zip(COLUMNS[3:], row[3:], strict=True) if text]
    return lines


def tick(arguments: argparse.Namespace, graph: Graph) -> int:
    _cycle(_watchdog(graph), arguments.dry_run)
    return 0


def run(_arguments: argparse.Namespace, graph: Graph) -> int:
    """The settings are read again for each cycle. A fault in them ends the loop only at its start."""
    from harness_retro.watchdog import clock

    _watchdog(graph)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    while True:
        due = time.monotonic() + clock.CYCLE_SECONDS
        try:
            _cycle(_watchdog(graph), is_dry=False)
        except Exception as error:
            warn(explain(error)[1])
        time.sleep(max(due - time.monotonic(), 0))


def reset(arguments: argparse.Namespace, graph: Graph) -> int:
    if not arguments.limit:
        say(f"Reset {_watchdog(graph).reset(arguments.session.strip())}. The next cycle judges it afresh.")
    elif _watchdog(graph).lift_limit():
        say("The usage limit no longer holds any session.")
    else:
        say("No usage limit holds the sessions.")
    return 0


def _watchdog(graph: Graph) -> "Watchdog":
    from harness_retro.watchdog.operations import Watchdog

    return Watchdog(*home_and_settings(graph))


def _cycle(watchdog: "Watchdog", is_dry: bool) -> None:
    if not (outcome := watchdog.rehearse() if is_dry else watchdog.tick()):
        say("Another cycle is running.")
        return
    lines = [f"{it.seen.session}  {event.action}: {event.detail}" for it in outcome.decisions for event in it.events]
    for line in lines:
        say(one_line(watchdog.redact(line)))
    if outcome.is_grace:
        say("The last cycle was long ago or the clock jumped, so this one is a grace period and starts nothing.")
    elif not lines:
        say(f"Nothing new in {counted(len(outcome.decisions), 'session')}.")
    if outcome.alert:
        say(outcome.alert)
    if outcome.unsent:
        warn(f"the alert is kept for a later cycle: {outcome.unsent}.")
    if is_dry:
        say("This was a dry run: nothing was started, sent or stored.")
