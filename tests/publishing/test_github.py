import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.repository import Repository
from tests.support.world import CHECKOUT, NAME, fake_secret, git, process, tool, write

URL = "git@github.com:acme/harness.git"


@pytest.fixture
def gh(world, drafted):
    """The stand-in's state. git reaches a local origin in GitHub's place."""
    repository = Repository(world.harness)
    repository.git("remote", "set-url", "origin", URL)
    repository.git("config", f"url.{repository.origin}.insteadOf", URL)
    drafted()
    code = (CHECKOUT / "tests" / "support" / "gh_stand_in.py").read_text()
    write(Path.home() / "bin" / "gh", f"#!{sys.executable}\n{code}").chmod(0o755)
    return write(Path.home() / "bin" / "gh.json", {"calls": [], "tickets": []})


def read(gh):
    return json.loads(gh.read_text())


def test_a_refusal_halfway_then_one_issue_and_one_pull_request(world, gh):
    token = "ghp_" + fake_secret(36)
    write(gh, read(gh) | {"refusals": {"pr create": f"HTTP 401: Bad credentials {token}\nTry: gh auth login"}})
    result = world.cli("publish")
    result.refused("gh pr create", "Bad credentials", "gh auth status")
    assert token not in result.err
    write(gh, read(gh) | {"refusals": {}})
    world.cli("publish").ok()
    assert "already open: https://github.com/acme/harness/pull/2" in world.cli("publish").ok().out
    issue, pull = read(gh)["tickets"]
    assert (issue["kind"], pull["headRefName"], pull["body"][:10]) == ("issue", f"retro/{NAME}", "Closes #1\n")
    assert f"docs/retro/{NAME}.md" in git(world.harness, "diff", "--name-only", f"origin/main...origin/retro/{NAME}")


def test_a_forks_pull_request_is_not_taken_for_ours(world, gh):
    world.cli("publish").ok()
    state = read(gh)
    state["tickets"][1] |= {"isCrossRepository": True, "headRefName": "theirs"}
    write(gh, state)
    assert "#3, opened" in world.cli("publish").ok().out


def test_a_missing_issue(world, gh):
    world.cli("publish", "--issue", "5").refused("no issue #5")


def test_every_call_is_in_the_manual_of_the_real_gh(world, gh):
    world.cli("publish").ok()
    state = read(gh)
    state["tickets"][1]["body"] = "Rewritten by hand"
    write(gh, state)
    world.cli("publish").ok()
    calls = read(gh)["calls"]
    assert {f"{kind} {verb}" for kind, verb, _ in calls} == {
        *("issue list", "issue view", "issue create", "pr list", "pr create", "pr edit")
    }
    gh.with_name("gh").unlink()
    offline = os.environ | {"GH_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}
    for kind, verb, flags in calls:
        manual = process([tool("gh"), "help", kind, verb], env=offline).ok().out
        assert [flag for flag in flags if not re.search(rf"^ +(-\w, )?{flag} \S", manual, re.MULTILINE)] == []
        fields = re.findall(r"\w+", manual.partition("JSON FIELDS")[2].split("\n\n")[0])
        assert set(filter(None, flags.get("--json", "").split(","))) <= set(fields)
