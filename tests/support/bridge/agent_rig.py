"""The real runner, between stand-ins and on a clock that only sleeping moves. All here runs on Python 3.9."""

import json
import random
from datetime import datetime, timedelta, timezone

from harness_retro.bridge.agent import config, main
from harness_retro.bridge.agent.clock import Clock
from harness_retro.bridge.agent.errors import Stopped
from tests.support.bridge.stand_in import Answer, StandIn

HUB_TOKEN = random.Random("hub").randbytes(16).hex()
START = datetime(2026, 10, 20, 12, tzinfo=timezone.utc)
ISSUE = {"project": "AURORA", "issue_type": "Task", "label": "retro-a-RT-1", "summary": "RT-1 Mend the hook"}
COMMENT = {"key": "AURORA-1", "marker": "retro-verdict-1", "text": "Improved."}
DUE = {"key": "AURORA-1", "duedate": "2026-10-23"}


class FakeClock(Clock):
    def __init__(self):
        super().__init__()
        self.passed, self.waits = 0.0, []
        # A sleep that would go past this many seconds from the start ends there, as on a signal.
        self.stop_at = 1e7
        self.on_wake = lambda: None

    def now(self):
        return START + timedelta(seconds=self.passed)

    def monotonic(self):
        return 500 + self.passed

    def sleep(self, seconds):
        if seconds <= 0:
            return
        if self.passed + seconds > self.stop_at:
            self.passed, self.stop_at = self.stop_at, 1e7
            raise Stopped
        self.passed += seconds
        self.waits.append(round(seconds, 3))
        self.on_wake()


class Hub(StandIn):
    """It gives its first open command to whoever asks. The real hub has tests of its own."""

    def __init__(self, **options):
        super().__init__(**options)
        self.open, self.results, self._count = {}, {}, 0

    @property
    def troubles(self):
        return [call.body for call in self.seen("/trouble$")]

    def add(self, kind, params, pause=0):
        self._count += 1
        command_id = f"c{self._count}"
        self.open[command_id] = {"id": command_id, "type": kind, "params": params, "pause_seconds": pause}
        return command_id

    def answer(self, call):
        status, body, (*_, before_last, last) = 200, {}, call.path.split("/")
        if call.headers["Authorization"] != f"Bearer {HUB_TOKEN}":
            status, body = 401, {"error": "this is not the hub's token."}
        elif last == "result":
            self.open.pop(before_last, None)
            self.results[before_last] = call.body
        else:
            body = {"command": next(iter(self.open.values()), None) if last == "claim" else self.open.get(last)}
        return Answer(status, body, {"Bridge-Schema": 1})


class Rig:
    def __init__(self, hub, jira, clock, folder):
        self.hub, self.jira, self.clock, self.journal = hub, jira, clock, folder / "journal.jsonl"

    def flags(self, *more):
        return ["--hub", self.hub.url, "--jira", self.jira.address, "--journal", str(self.journal), *more]

    def runner(self, *flags):
        """As after a restart: it knows only what is on disk."""
        return main.make_runner(config.build_parser("agent").parse_args(self.flags(*flags)), self.clock)

    def run(self, *flags):
        self.runner(*flags).loop(until_empty=True)

    def do(self, kind, params, *flags, pause=0):
        command_id = self.hub.add(kind, params, pause)
        self.run(*flags)
        return self.hub.results[command_id]

    def note(self, kind, command_id, ago=0, **more):
        at = (self.clock.now() - timedelta(seconds=ago)).isoformat()
        with self.journal.open("a") as stream:
            stream.write(json.dumps({"kind": kind, "command_id": command_id, "at": at, **more}) + "\n")

    def records(self):
        return [json.loads(line) for line in self.journal.read_text().splitlines()]

    def kinds(self):
        return [record["kind"] for record in self.records()]
