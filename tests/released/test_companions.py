"""What release 0.1.0's watchdog, hub and agent left behind still works. make_companions.py made the fixtures."""

import json
import os
import plistlib
import re
import shlex
import shutil
import sys
from pathlib import Path

import msgspec
import pytest

import harness_retro
from harness_retro.bridge.database import transaction
from harness_retro.bridge.identity import Marks, settle_id
from harness_retro.bridge.keys import jira_keys
from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.watchdog.evidence import evidence_of
from tests.support.bridge.agent_rig import HUB_TOKEN
from tests.support.bridge.jira_stand_in import Jira
from tests.support.bridge.parts import TOKEN_VARIABLE, commands, home, user_settings
from tests.support.schedulers import Scheduler
from tests.support.serving import served
from tests.support.watched import GONE
from tests.support.world import git, process, rows, write

WATCHDOG, HUB = (Path(__file__).parent / "v1" / name for name in ("watchdog", "hub"))
# Where the fixtures were made.
SCRATCH = "/tmp/harness-retro-v1-companions"
NAME = "harness-retro-watchdog"


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


class TestWatchdogState:
    @pytest.fixture(autouse=True)
    def released(self, dog):
        """The clock stands where the release's last cycle left it, and the sessions' folder exists again."""
        self.dog, self.expected = dog, expected(WATCHDOG)
        shutil.copytree(WATCHDOG / "state", dog.places.top)
        dog.now, dog.steady = self.expected["now"], self.expected["steady"]
        for path in dog.places.sessions.iterdir():
            path.write_text(path.read_text().replace(f"{SCRATCH}/shop", str(dog.folder)))
            os.utime(path, (dog.now, dog.now))

    def test_it_reads_as_the_release_read_it(self):
        evidence = evidence_of(home(), Project(f"{SCRATCH}/shop"), Period("2000-01-01", None, "UTC"))
        assert msgspec.to_builtins(evidence) == self.expected["evidence"]
        assert (self.dog.states(), self.dog.history()) == (self.expected["states"], self.expected["history"])
        status = self.dog.cli("status").ok().out
        assert re.search(r"The last cycle ran \d s ago", status)
        assert "escalated: API error (billing_error)" in status

    def test_the_next_cycle_repeats_nothing_and_sends_the_alert_that_was_kept(self, telegram):
        assert (self.dog.ticks(1), self.dog.history()) == ([], self.expected["history"])
        assert telegram.delivered == [self.expected["unsent_alert"]]

    def test_the_limit_the_attempts_and_the_escalation_hold(self):
        assert (self.dog.ticks(29), self.dog.ticks(2)) == ([], ["crashed", "limited"])
        assert [row["detail"][-9:] for row in self.dog.history()[-2:]] == ["attempt 2", "attempt 1"]
        self.dog.cli("reset", "unpaid").ok()
        assert self.dog.ticks(1) == ["unpaid"]

    def test_its_escalation_ends_when_the_owner_has_worked_on_and_not_before(self):
        self.dog.cli("reset", "--limit").ok()
        self.dog.ticks(20)
        assert "unpaid" not in self.dog.started
        self.dog.beat("unpaid", "UserPromptSubmit", "PostToolUse")
        assert self.dog.ticks(1) == ["unpaid"]

    def test_todays_hook_goes_on_from_a_heartbeat(self):
        self.dog.beat("done", "UserPromptSubmit", cwd="/elsewhere")
        beat = json.loads(self.dog.places.of("done", "beat").read_text())
        assert (beat["turn"], beat["folder"], beat["worked_at"] > 0) == ("working", str(self.dog.folder), True)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
class TestInstalledHookAndTimer:
    @pytest.fixture(autouse=True)
    def released(self, real_dog, platform, monkeypatch):
        """As after an upgrade in place: the same Python and the same library folder, which now holds today's code."""
        self.dog, self.calls = real_dog, Scheduler(platform).calls
        monkeypatch.setattr(sys, "platform", platform)
        self.settings = self.put("settings.json", real_dog.world.claude)
        if platform == "darwin":
            self.units = [self.put(f"{NAME}.plist", Path.home() / "Library" / "LaunchAgents")]
        else:
            folder = Path.home() / ".config" / "systemd" / "user"
            self.units = [self.put(f"{NAME}.{kind}", folder) for kind in ("service", "timer")]

    def put(self, name, folder, library=Path(harness_retro.__file__).parents[1]):
        text = (WATCHDOG / "installed" / name).read_text()
        places = {
            "@PYTHON@": sys.executable,
            "@LIBRARY@": library,
            f"{SCRATCH}/home": home(),
            f"{SCRATCH}/bin:/usr/bin:/bin": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
        }
        for placeholder, place in places.items():
            text = text.replace(placeholder, str(place))
        return write(folder / name, text)

    def run_hook(self, name, **fields):
        [group] = json.loads(self.settings.read_text())["hooks"][name]
        event = json.dumps({"session_id": "s", "hook_event_name": name, "cwd": str(self.dog.folder), **fields})
        process(group["hooks"][0]["command"], shell=True, input=event, env=os.environ | {"CLAUDE_PID": str(GONE)}).ok()

    def run_timer(self):
        if sys.platform == "darwin":
            job = plistlib.loads(self.units[0].read_bytes())
            command, variables = job["ProgramArguments"], job["EnvironmentVariables"]
        else:
            unit = dict(re.findall(r"^(\w+)=(.*)", self.units[0].read_text(), re.MULTILINE))
            # The colon tells systemd to expand no variables.
            command = shlex.split(unit["ExecStart"].replace('":', '"', 1))
            variables = dict(word.split("=", 1) for word in shlex.split(unit["Environment"]))
        process(command, env=variables | {"HOME": str(Path.home())}).ok()

    def test_they_run_todays_code(self):
        self.run_hook("UserPromptSubmit")
        assert self.dog.states() == {"s": "dead"}
        self.run_hook("StopFailure", error="billing_error")
        self.run_timer()
        assert self.dog.alerts() == ["[Watchdog] 🚨 escalated 1: s"]

    def test_install_takes_them_for_its_own(self):
        before = [path.read_bytes() for path in (self.settings, *self.units)]
        assert "has the heartbeat hooks already" in self.dog.cli("install").ok().out
        assert [path.read_bytes() for path in (self.settings, *self.units)] == before
        self.put("settings.json", self.settings.parent, library="/an/older/place")
        self.dog.cli("install").ok()
        assert self.settings.read_bytes() == before[0]

    def test_uninstall_removes_them(self):
        self.dog.cli("uninstall").ok()
        assert (json.loads(self.settings.read_text()), list(self.units[0].parent.iterdir())) == ({"model": "opus"}, [])
        assert NAME in self.calls.read_text()


class TestHub:
    @pytest.fixture(autouse=True)
    def released(self, world):
        """The release's queue, and a fresh clone of the harness that was pushed."""
        self.expected = expected(HUB)
        user_settings("jira: {project: AURORA}\nbridge: {pause_seconds: 0}")
        shutil.copy(HUB / "bridge.sqlite3", home())
        for path in HUB.glob("2026-*"):
            write(world.retros / path.name, path.read_text())
        git(world.harness, "init")
        git(world.harness, "remote", "add", "origin", self.expected["origin"])

    def test_it_reads_as_the_release_read_it(self, world):
        def timeless(lines):
            return [re.sub(r"last heard .*|(?<=^Mend the cause).*", "", line) for line in lines]

        # The release had no warnings above the commands, and no items below them.
        status = re.search(r"^Commands: .*?(?=\nItems of )", world.cli("bridge", "status").ok().out, re.M | re.S)[0]
        assert timeless(status.splitlines()) == timeless(self.expected["status"])
        assert jira_keys(home(), world.harness) == {"RT-1": "AURORA-1", "RT-2": "AURORA-2"}

    def test_the_same_draft_queues_nothing_again(self, world):
        before = commands()
        assert ("Nothing new to queue" in world.cli("bridge", "push").ok().out, commands()) == (True, before)

    def test_a_new_hub_gives_a_harness_the_id_that_the_release_gave(self, world):
        def id_for(origin):
            git(world.harness, "remote", "set-url", "origin", origin)
            with transaction(world.root / "no-hub", "rehearse") as sql:
                return settle_id(sql, Marks(world.harness), None)

        assert {origin: id_for(origin) for origin in self.expected["ids"]} == self.expected["ids"]

    def test_an_agent_that_was_killed_goes_on_from_its_journal_and_doubles_nothing(self, world, monkeypatch):
        for path in HUB.glob("journal.*"):
            shutil.copy(path, world.root)
        journal = world.root / "journal.jsonl"
        [failed] = commands("state = 'failed'")
        world.cli("bridge", "retry", failed["id"]).ok()
        with Jira(is_cloud=False) as jira:
            jira.issues = self.expected["jira"]
            for name, value in {**jira.credentials, TOKEN_VARIABLE: HUB_TOKEN}.items():
                monkeypatch.setenv(name, value)
            with served() as hub:
                flags = ("--hub", hub.url, "--jira", jira.address, "--journal", journal, "--once")
                world.cli("bridge", "agent", *flags).ok()
        assert [row["state"] for row in commands()] == ["done"] * 8
        assert {
            key: (it["summary"][:4], it["status"]["name"], len(it["comments"])) for key, it in jira.issues.items()
        } == {
            "AURORA-1": ("RT-1", "To Do", 1),
            "AURORA-2": ("RT-2", "Done", 0),
            "AURORA-3": ("RT-4", "To Do", 0),
            "AURORA-4": ("RT-3", "To Do", 0),
        }
        old = rows(HUB / "journal.jsonl")
        resumed = rows(journal)[len(old)]
        assert rows(journal)[: len(old)] == old
        assert (resumed["command_id"], resumed["result"]) == (
            old[-1]["command_id"],
            {"key": "AURORA-3", "created": True},
        )
