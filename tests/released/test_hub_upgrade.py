"""Today's hub with release 0.1.0's queue, and with its agent. v1/agent.pyz is what its `bridge bundle` wrote."""

import json
import shutil
from pathlib import Path

import pytest

from harness_retro.bridge.keys import jira_keys
from tests.support.bridge.agent_rig import HUB_TOKEN
from tests.support.bridge.drafts import LATER, VERDICT, pushed, retro
from tests.support.bridge.jira_stand_in import Jira
from tests.support.bridge.parts import TOKEN_VARIABLE, carry_out, commands, home, python39, user_settings
from tests.support.bridge.stand_in import Answer
from tests.support.serving import served
from tests.support.world import edit, git, process, write

RELEASED = Path(__file__).parent / "v1"
QUEUE, DRAFT = (RELEASED / "hub" / name for name in ("bridge.sqlite3", "2026-11-01.md"))


@pytest.fixture
def upgraded(world):
    """The release's queue, and an empty clone of the harness that was pushed."""
    user_settings("jira: {project: AURORA}")
    shutil.copy(QUEUE, home())
    git(world.harness, "init")
    git(world.harness, "remote", "add", "origin", json.loads(QUEUE.with_name("expected.json").read_text())["origin"])
    return world


def test_its_items_are_listed_and_reading_changes_no_byte(upgraded):
    assert upgraded.cli("bridge", "status").ok().out.partition("\nItems of ")[2].splitlines() == [
        "forge.invalid/me/harness",
        "  RT-3  -         not created: failed             Name the subagents",
        "  RT-4  -         to be created                   Remove old worktrees",
        "  RT-2  AURORA-2  in Jira; 1 change in the queue  Укоротить MEMORY.md",
        "  RT-1  AURORA-1  in Jira; 1 change in the queue  Let it pass git log",
    ]
    assert (len(jira_keys(home(), upgraded.harness)), (home() / QUEUE.name).read_bytes()) == (2, QUEUE.read_bytes())


@pytest.mark.parametrize("number", ["RT-1", "RT-2", "RT-4"])
def test_another_retros_item_under_one_of_its_numbers_is_left_out(upgraded, number):
    before = commands()
    retro(upgraded.harness, f"- [x] {number} By hand", LATER, "", verdicts=[VERDICT | {"id": number}])
    assert (f"{number} is left out" in upgraded.cli("bridge", "push").ok().err, commands()) == (True, before)


def test_its_own_items_live_on(upgraded):
    carry_out()
    draft = write(upgraded.retros / DRAFT.name, DRAFT.read_text())
    edit(draft, "Укоротить", "Сократить")
    assert [params["summary"] for _, params in pushed(upgraded, "--name", draft.stem) if "key" in params] == [
        "RT-2 Сократить MEMORY.md"
    ]
    retro(upgraded.harness, "- [x] RT-1 Passes now, due 2026-12-01", LATER, "", verdicts=[VERDICT])
    assert [kind for kind, _ in pushed(upgraded)] == ["ensure_fields", "ensure_comment", "ensure_status"]


def test_an_item_that_it_pushed_only_under_a_later_title_keeps_its_verdicts(upgraded):
    retro(upgraded.harness, "- [ ] RT-4 Tidy up", "2026-10-25", "### RT-4 Clutter\nWatch: `metrics.worktrees` down\n")
    write(upgraded.retros / DRAFT.name, DRAFT.read_text())
    retro(upgraded.harness, "- [ ] RT-4 Remove old worktrees", LATER, "", verdicts=[VERDICT | {"id": "RT-4"}])
    assert upgraded.cli("bridge", "push").ok().err == ""
    assert [it["type"] for it in commands("issue like '%-RT-4'")] == ["ensure_issue", "ensure_comment"]


def test_its_failure_can_be_dismissed_and_retried_with_a_mended_setting(upgraded):
    [failed] = commands("state = 'failed'")
    upgraded.cli("bridge", "dismiss", failed["id"]).ok()
    upgraded.settings("jira: {issue_type: Bug}")
    upgraded.cli("bridge", "retry", failed["id"]).ok()
    assert carry_out()[0] == ("ensure_issue", failed["params"] | {"issue_type": "Bug"})


def test_its_agent_works_for_todays_hub(world, monkeypatch):
    user_settings("jira: {project: AURORA}\nbridge: {pause_seconds: 0}")
    for backlog in ("- [ ] RT-1 One", "- [x] RT-1 Renamed"):
        retro(world.harness, backlog, verdicts=[VERDICT])
        world.cli("bridge", "push").ok()
    with Jira(is_cloud=True) as jira:
        for name, value in {**jira.credentials, TOKEN_VARIABLE: HUB_TOKEN}.items():
            monkeypatch.setenv(name, value)
        jira.fail("search", Answer(503))
        with served() as hub:
            process([*python39(), RELEASED / "agent.pyz", "--hub", hub.url, "--jira", jira.address, "--once"]).ok()
    [issue] = jira.issues.values()
    assert (issue["summary"], len(issue["comments"]), issue["status"]["name"]) == ("RT-1 Renamed", 1, "Done")
    assert "RT-1  AURORA-1  moved to Done  Renamed" in world.cli("bridge", "status").ok().out
