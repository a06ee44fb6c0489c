"""The bundle on Python 3.9 and the real hub, killed with SIGKILL."""

import http.client
import itertools
import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

from harness_retro.bridge.commands import Comment, FieldChange, NewIssue, StatusChange
from tests.support.bridge.agent_rig import ISSUE
from tests.support.bridge.jira_stand_in import Jira
from tests.support.bridge.parts import commands, python39, queue
from tests.support.bridge.stand_in import LOST, Answer, StandIn
from tests.support.serving import served
from tests.support.world import rows

SUPPORT = Path(__file__).parents[1] / "support" / "bridge"
KILLED = -signal.SIGKILL
PAUSE = 0.04
STORY = [
    NewIssue(**ISSUE),
    FieldChange(duedate="2026-10-23"),
    Comment("retro-verdict-1", "Improved."),
    StatusChange("Done"),
]


class Wire(StandIn):
    """Between the agent and the hub, where replies can be lost and the hub can be replaced."""

    hub = None

    def answer(self, call):
        with closing(http.client.HTTPConnection(self.hub.removeprefix("http://"))) as connection:
            with suppress(OSError, http.client.HTTPException):
                body = None if call.body is None else json.dumps(call.body)
                connection.request(call.method, call.target, body, {"Authorization": call.headers["Authorization"]})
                reply = connection.getresponse()
                return Answer(reply.status, reply.read().decode(), {"Bridge-Schema": reply.headers["Bridge-Schema"]})
            return LOST


class Scene:
    def __init__(self, agent, wire, jira, journal):
        self.agent, self.wire, self.jira, self.journal = agent, wire, jira, journal
        self.retried = Counter()

    def add(self, number, part):
        label, params = f"retro-a-RT-{number}", STORY[part]
        with queue() as it:
            it.sql.execute("insert or ignore into issues values (?, 'a', ?, null, '', null)", (label, f"RT-{number}"))
            command_id = it.add(label, params.TYPE, replace(params, label=label) if part == 0 else params)
            it.sql.execute("update commands set pause = ? where id = ?", (PAUSE, command_id))

    def start(self, **doom):
        print(json.dumps(doom), file=self.agent.stdin, flush=True)

    def ending(self):
        code = int(self.agent.stdout.readline())
        assert code in (0, KILLED)
        # On a loaded machine, a dead agent's last call could else be timed after the next agent's start.
        self.wire.drain()
        self.jira.drain()
        return code

    def life(self, **doom):
        self.start(**doom)
        return self.ending()

    def retry_as_the_owner_would(self):
        """Only these two ends are allowed: a post that was cut off unsent, and three lost claims."""
        for row in commands("state in ('failed', 'uncertain')"):
            if row["state"] == "uncertain":
                assert not any(row["issue"] in issue["labels"] for issue in self.jira.issues.values())
            else:
                assert "sent 3 times" in row["error"]
            self.retried[row["state"]] += 1
            with queue() as it:
                it.sql.execute("update commands set pause = ? where id = ?", (PAUSE, it.retry(row["id"])))

    def finish(self):
        for _ in range(2):
            assert self.life() == 0
            self.retry_as_the_owner_would()

    def check(self, issues, parts=4):
        assert [row["state"] for row in commands()] == ["done"] * issues * parts
        assert len({issue["labels"][0] for issue in self.jira.issues.values()}) == len(self.jira.issues) == issues
        if parts == 4:
            found = [(it["duedate"], len(it["comments"]), it["status"]["name"]) for it in self.jira.issues.values()]
            assert (found, len(self.jira.writes)) == ([("2026-10-23", 1, "Done")] * issues, issues * 4)
        kinds = defaultdict(list)
        for record in rows(self.journal):
            kinds[record["command_id"]].append(record["kind"])
        assert {tuple(it) for it in kinds.values()} == {("claimed", "started", "finished", "acked")}
        assert min(self._gaps()) >= PAUSE

    def _gaps(self):
        """From the last Jira call to each start of a command, and to the first call after each restart."""
        calls = self.jira.calls
        for record in rows(self.journal)[4:]:
            if record["kind"] == "started":
                at = datetime.fromisoformat(record["at"]).timestamp()
                yield at - max((call.at for call in calls if call.at < at), default=0)
        for last, call in itertools.pairwise(calls):
            if last.headers["User-Agent"] != call.headers["User-Agent"]:
                yield call.at - last.at


@contextmanager
def forking(*command, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def scene(bundle, tmp_path):
    with Wire(is_serial=True) as wire, Jira(is_cloud=True, is_serial=True) as jira, served() as hub:
        wire.hub, jira.lag, journal = hub.url, 0.08, tmp_path / "journal"
        flags = ["--hub", wire.url, "--jira", jira.address, "--journal", journal, "--settle", "0.15", "--once"]
        with forking(*python39(), SUPPORT / "doomed_agent.py", bundle, *flags, **jira.credentials) as agent:
            yield Scene(agent, wire, jira, journal)


def test_the_agent_is_killed_at_every_boundary_of_every_command(scene):
    kills = Counter()
    for step in itertools.count():
        before = kills.total()
        for part in range(4):
            scene.add(step, part)
            kills[part] += scene.life(step=step) == KILLED
            scene.finish()
        if kills.total() == before:
            break
    scene.check(issues=step + 1)
    assert (min(kills.values()) >= 12, scene.retried) == (True, {"uncertain": 1})


def test_the_hub_is_killed_on_both_sides_of_the_commit_of_a_claim_a_look_up_and_a_result(scene):
    sound_hub, last_asked = scene.wire.hub, []
    with forking(sys.executable, SUPPORT / "doomed_hub.py") as hub:
        for boundary in range(6):
            scene.add(boundary, 0)
            print(boundary, file=hub.stdin, flush=True)
            scene.wire.hub = hub.stdout.readline().split()[-1].rstrip("/")
            scene.start()
            assert int(hub.stdout.readline()) == KILLED
            last_asked.append(scene.wire.calls[-1].path.rpartition("/")[2])
            scene.wire.hub = sound_hub
            assert scene.ending() == 0
    scene.check(issues=6, parts=1)
    ids = [row["id"] for row in commands()]
    assert last_asked == ["claim", "claim", ids[2], ids[3], "result", "result"]


def test_two_hundred_commands_under_random_kills_and_lost_replies(scene):
    generator, losses, lost, kills = random.Random(7), random.Random(8), [], 0
    scene.wire.loses = scene.jira.loses = lambda call: losses.random() < 0.05 and not lost.append(call)
    for number, part in itertools.product(range(50), range(4)):
        scene.add(number, part)
    while commands("state != 'done'"):
        doom = generator.choice([{"step": generator.randrange(50)}, {"seconds": generator.uniform(0, 0.3)}])
        kills += scene.life(**doom) == KILLED
        scene.retry_as_the_owner_would()
        assert kills < 2000
    scene.finish()
    scene.check(issues=50)
    print(f"{kills} kills, {len(lost)} lost replies, retried: {dict(scene.retried)}")
    assert (kills > 50, len(lost) > 50) == (True, True)
