"""The agent as a program."""

from __future__ import annotations

import argparse
import logging
import signal
import sys
import traceback
from collections.abc import Sequence

from harness_retro.bridge.agent import AGENT_VERSION, advice, config, disk
from harness_retro.bridge.agent.clock import Clock
from harness_retro.bridge.agent.errors import CommandError, FatalError, Stopped, UnavailableError
from harness_retro.bridge.agent.hub import HubClient
from harness_retro.bridge.agent.jira import JiraClient
from harness_retro.bridge.agent.journal import Journal
from harness_retro.bridge.agent.reading import labelled_issue
from harness_retro.bridge.agent.runner import Runner
from harness_retro.bridge.agent.state import State, load_state

CHECK_FAILED, BUG, BAD_INPUT, INTERRUPTED = 1, 2, 3, 130
log = logging.getLogger(__package__)


class _Scrubbed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return config.scrub(super().format(record))


def main(argv: Sequence[str] | None = None, program: str | None = None) -> int:
    try:
        arguments = config.build_parser(program).parse_args(argv)
        return check(arguments) if arguments.check else run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except FatalError as error:
        code, lines = BAD_INPUT, [str(error)]
    except OSError as error:
        code, lines = BAD_INPUT, [f"{error}; check the path, its permissions and the free space."]
    except Exception:
        code, lines = BUG, [*traceback.format_exc().splitlines(), "This is a bug in the agent; please report it."]
    print(*map(config.scrub, lines), sep="\n", file=sys.stderr)
    return code


def make_runner(arguments: argparse.Namespace, clock: Clock) -> Runner:
    """The caller holds the journal's lock."""
    to_hub, to_jira = config.hub_transport(arguments), config.jira_transport(arguments)
    journal, state = Journal(arguments.journal, clock), load_state(arguments.journal)
    hub, jira = HubClient(to_hub, state.agent), JiraClient(to_jira, clock, state)
    return Runner(hub, jira, journal, state, clock, arguments.settle, config.scrub)


def run(arguments: argparse.Namespace) -> int:
    clock, handler = Clock(), logging.StreamHandler()
    handler.setFormatter(_Scrubbed("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    before = {number: signal.signal(number, clock.stop) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        with disk.held_alone(arguments.journal):
            runner = make_runner(arguments, clock)
            log.info("agent %s, version %s, with the journal %s", runner.state.agent, AGENT_VERSION, arguments.journal)
            for address in filter(config.is_in_the_clear, (arguments.hub, arguments.jira)):
                log.warning("%s is not https, so its token crosses the network unencrypted", address)
            runner.loop(until_empty=arguments.once)
            log.info("the hub has nothing more")
    except Stopped:
        log.info("stopped; the next start goes on from here")
    finally:
        log.removeHandler(handler)
        for number, action in before.items():
            signal.signal(number, action)
    return 0


def check(arguments: argparse.Namespace) -> int:
    """It claims nothing and leaves the journal alone, so it may run beside the agent."""

    def try_hub() -> str:
        HubClient(config.hub_transport(arguments), "check").look_up("check")
        return "it takes the token"

    def try_jira() -> str:
        jira = JiraClient(config.jira_transport(arguments), Clock(), State(), is_patient=False)
        signed_in = jira.sign_in()
        if not advice.is_gateway(arguments.jira):
            return signed_in
        # Signing in and searching need a scope each.
        labelled_issue(jira, "harness-retro-check")
        return f"{signed_in}; the token can read, and only a write will show whether it has write:jira-work"

    code = 0
    for name, trial in (("Hub", try_hub), ("Jira", try_jira)):
        try:
            outcome = f"ok, {trial()}"
        except (CommandError, FatalError, UnavailableError) as error:
            code, outcome = CHECK_FAILED, f"FAILED: {error}"
        print(config.scrub(f"{name:4}  {outcome}"))
    return code
