"""Takes commands from the hub one at a time, and carries each out at its pace, once."""

from __future__ import annotations

import itertools
import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from harness_retro.bridge.agent import Json
from harness_retro.bridge.agent.clock import Clock, growing_waits
from harness_retro.bridge.agent.commands import COMMANDS, Attempt
from harness_retro.bridge.agent.errors import CommandError, SignInError, UnavailableError, WithdrawnError
from harness_retro.bridge.agent.hub import HubClient
from harness_retro.bridge.agent.jira import JiraClient
from harness_retro.bridge.agent.journal import Journal
from harness_retro.bridge.agent.params import checked_params, checked_pause
from harness_retro.bridge.agent.state import State, Work

IDLE_SECONDS = 5.0
LONGEST_ERROR = 2000
# Failed tries before a command is given up. With the growing waits, they take most of an hour or more.
TRIES = 20
_WITHDRAWN = "the hub took the command back"
_T = TypeVar("_T")
log = logging.getLogger(__name__)


@dataclass
class Runner:
    hub: HubClient
    jira: JiraClient
    journal: Journal
    state: State
    clock: Clock
    settle_seconds: float
    # Takes the credentials out of a text, in case Jira quotes them.
    scrub: Callable[[str], str]

    def loop(self, until_empty: bool = False) -> None:
        self.restore_pace()
        self.recover()
        while True:
            self.clock.sleep(0)
            self.journal.compact_if_long()
            if command := self._patiently(self.hub.claim):
                self.execute(command)
            elif until_empty:
                return
            else:
                self.clock.sleep(IDLE_SECONDS)

    def restore_pace(self) -> None:
        if self.jira.last_call_at is not None:
            return
        now = self.clock.now()
        if (latest := self.journal.last_at()) and latest > now:
            log.warning("the journal has a time in the future, %s; it is ignored", latest.isoformat())
        # A command that was cut off may have called Jira at any time since its record.
        last = now if any(map(self._was_cut_off, self.journal.unfinished())) else self.journal.last_at(not_after=now)
        if last:
            self.jira.last_call_at = self.clock.monotonic() - (now - last).total_seconds()
            self.jira.last_call_iso = last.isoformat()

    def recover(self) -> None:
        for command_id in self.journal.unfinished():
            if self.journal.record("finished", command_id):
                self._report(command_id)
            elif command := self._look_up(command_id):
                self.execute(command, journal_claimed=False)
            else:
                self._take_up(command_id)
                self._finish(command_id, error=_WITHDRAWN)
                self._report(command_id)

    def execute(self, cmd: Json, journal_claimed: bool = True) -> None:
        command_id = cmd["id"]
        if journal_claimed:
            self.journal.append("claimed", command_id)
        if not self.journal.record("finished", command_id):
            self._take_up(command_id)
            try:
                self._finish(command_id, result=self._carry_out(cmd))
            except (CommandError, WithdrawnError) as error:
                self._finish(command_id, error=str(error))
            except SignInError as error:
                self._tell_trouble("sign_in", str(error))
                raise
        self._report(command_id)

    def _take_up(self, command_id: str) -> None:
        if self.state.work.command_id != command_id:
            self.state.work = Work(command_id)

        def require_held() -> None:
            if not self._look_up(command_id):
                raise WithdrawnError(_WITHDRAWN)

        self.jira.before_write = require_held
        self.jira.before_long_wait = partial(self._tell_trouble, "rate_limit")

    def _carry_out(self, cmd: Json) -> Json:
        params, pause, failures = checked_params(cmd), checked_pause(cmd), itertools.count(1)
        self._wait_for_turn(pause)
        self.journal.append("started", cmd["id"])
        log.info("%s %s %s", cmd["id"], cmd["type"], params.get("label") or params["key"])

        def attempt() -> Json:
            was_posted = self.state.work.posted
            looks = self._settling(pause) if was_posted else [None]
            try:
                return COMMANDS[cmd["type"]](Attempt(self.jira, was_posted, looks), params)
            except (KeyError, TypeError, AttributeError) as error:
                raise CommandError(f"the agent did not understand Jira's answer ({error!r})") from None
            except UnavailableError as error:
                if next(failures) % TRIES:
                    raise
                # A firewall may dislike this one text, which must not hold up the rest. If Jira is down, this raises.
                self.jira.sign_in()
                raise CommandError(f"Jira is up, yet {TRIES} tries of this command went wrong: {error}") from None

        return self._patiently(attempt, first_wait=pause, before_wait=partial(self._tell_trouble, "unavailable"))

    def _wait_for_turn(self, pause: float) -> None:
        left = 0 if self.jira.last_call_at is None else self.jira.last_call_at + pause - self.clock.monotonic()
        if left >= 1:
            log.info("pausing for %.0f s", left)
        self.clock.sleep(left)
        self.jira.wait_out_limit()

    def _settling(self, pause: float) -> Iterator[None]:
        log.info("Jira may have taken the last write; looking for it for up to %g s", self.settle_seconds)
        ends = self.clock.monotonic() + self.settle_seconds
        for wait in growing_waits(pause):
            left = ends - self.clock.monotonic()
            yield
            if left <= 0:
                return
            self.clock.sleep(max(min(wait, left), pause))

    def _finish(self, command_id: str, result: Json | None = None, error: str | None = None) -> None:
        work = self.state.work
        status = "done" if error is None else "uncertain" if work.posted else "failed"
        if error is not None:
            error = self.scrub(f"Jira may have taken the write, but {error}" if work.posted else error)[:LONGEST_ERROR]
        counts = {"jira_calls": work.jira_calls, "rate_limited": work.rate_limited}
        # Also for one that was never begun, so that every command has its four records.
        self.journal.append("started", command_id)
        self.journal.append("finished", command_id, status=status, result=result, error=error, **counts)
        log.log(
            logging.WARNING if error else logging.INFO, "%s %s: %s", command_id, status, error or json.dumps(result)
        )

    def _report(self, command_id: str) -> None:
        finished = self.journal.record("finished", command_id) or {}
        self._patiently(lambda: self.hub.report(command_id, finished))
        self.journal.append("acked", command_id)

    def _tell_trouble(self, kind: str, message: str, wait_seconds: float = 0) -> None:
        self.hub.tell_trouble(self.state.work.command_id, kind, self.scrub(message)[:LONGEST_ERROR], wait_seconds)

    def _look_up(self, command_id: str) -> Json | None:
        return self._patiently(lambda: self.hub.look_up(command_id))

    def _was_cut_off(self, command_id: str) -> bool:
        return bool(self.journal.record("started", command_id) and not self.journal.record("finished", command_id))

    def _patiently(
        self, action: Callable[[], _T], first_wait: float = 0, before_wait: Callable[[str, float], None] | None = None
    ) -> _T:
        waits = growing_waits(first_wait)
        while True:
            try:
                return action()
            except UnavailableError as error:
                wait = next(waits)
                log.warning("%s; trying again in %g s", error, wait)
                if before_wait:
                    before_wait(str(error), wait)
                self.clock.sleep(wait)
