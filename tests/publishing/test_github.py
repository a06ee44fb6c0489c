"""The real gh, a new one and Debian's, with a stand-in for the API. git reaches a local origin in GitHub's place."""

import sys
from pathlib import Path

import pytest

from tests.support.gh_stand_in import A_FORK, github_api
from tests.support.gitea import free_port
from tests.support.repository import Repository
from tests.support.world import NAME, append, fake_secret, git, tool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere gh does not trust SSL_CERT_FILE")

BRANCH = f"retro/{NAME}"
either_gh = pytest.mark.parametrize("gh", ["gh", "gh-old"], indirect=True)


@pytest.fixture
def gh(request):
    (Path.home() / "bin" / "gh").symlink_to(tool(getattr(request, "param", "gh")))


def point_origin_at(world, host):
    url = f"https://{host}/acme/harness.git"
    git(world.harness, "remote", "set-url", "origin", url)
    git(world.harness, "config", f"url.{world.root}/origins/harness.git.insteadOf", url)


@pytest.fixture
def api(world, gh, drafted, monkeypatch):
    Repository(world.harness)
    world.settings("publish: {forge: github}")
    drafted()
    with github_api(world.root, monkeypatch) as api:
        point_origin_at(world, api.host)
        yield api


@either_gh
def test_a_refusal_halfway_then_one_issue_and_one_pull_request(world, api):
    token = "ghp_" + fake_secret(36)
    api.refusals["POST /pulls"] = 401, {"message": f"Bad credentials {token}"}
    result = world.cli("publish")
    result.refused("Bad credentials", "gh auth status")
    assert token not in result.err
    api.refusals["POST /pulls"] = 422, {"message": "Validation Failed", "errors": [{"message": "No commits between"}]}
    world.cli("publish").refused("422", "No commits between")
    api.refusals.clear()
    world.cli("publish").ok()
    assert f"already open: https://{api.host}/acme/harness/pull/2" in world.cli("publish").ok().out
    issue, pull = api.tickets
    assert ("head" in issue, pull["head"]["ref"], pull["body"][:10]) == (False, BRANCH, "Closes #1\n")
    assert f"docs/retro/{NAME}.md" in git(world.harness, "diff", "--name-only", f"origin/main...origin/{BRANCH}")


@either_gh
@pytest.mark.parametrize("words", [None, "Мои слова, {owner} and @file\n\nHTTP/1.1 404\n\nMore"])
def test_a_pull_request_opened_by_hand_gets_the_link_and_keeps_its_text(world, api, words):
    pull = api.add(words, head=BRANCH)
    world.cli("publish").ok()
    assert pull["body"] == f"Closes #2\n\n{words or ''}".rstrip()


@either_gh
def test_a_renamed_repository_is_followed(world, api):
    api.repository["full_name"] = "acme/tools"
    assert "acme/tools/pull/2" in world.cli("publish").ok().out


@either_gh
def test_a_wrong_token_no_token_and_no_server(world, api, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "wrong")
    world.cli("publish").refused("Bad credentials", "gh auth status")
    point_origin_at(world, f"127.0.0.1:{free_port()}")
    world.cli("publish").refused("did not reach", "gh auth status")
    monkeypatch.delenv("GH_ENTERPRISE_TOKEN")
    world.cli("publish").refused("gh auth status")


@pytest.mark.parametrize("repo", [A_FORK, None])
def test_a_forks_pull_request_is_not_taken_for_ours(world, api, repo):
    api.add("Theirs", head=BRANCH, repo=repo)
    assert "#3, opened" in world.cli("publish").ok().out


def test_the_issue_is_found_on_a_later_page_and_a_pull_request_is_not_taken_for_it(world, api):
    world.cli("publish", "--issue-only").ok()
    (world.work / "published.json").unlink()
    marked = api.tickets.pop()["body"]
    api.add(marked, head="theirs", repo=A_FORK)
    for body in [marked, *["Other"] * 120]:
        api.add(body)
    assert "#2, already open" in world.cli("publish", "--issue-only").ok().out


@either_gh
def test_a_named_issue_that_is_missing_deleted_moved_or_a_pull_request(world, api):
    api.add("Theirs", head="theirs")
    api.add("Moved")["html_url"] = f"https://{api.host}/acme/other/issues/2"
    api.refusals["GET /issues/3"] = 410, {"message": "This issue was deleted"}
    for number in range(1, 5):
        world.cli("publish", "--issue", number).refused(f"no issue #{number}")


@either_gh
def test_with_issues_turned_off_as_in_a_fork(world, api):
    api.repository["has_issues"] = False
    world.cli("publish", "--issue", "1").refused("issues turned off", "leave out --issue")
    assert "none, as" in world.cli("publish", "--issue-only").ok().out
    world.cli("publish").ok()
    append(world.draft, "\nA conclusion.\n")
    assert "#1, already open" in world.cli("publish").ok().out
    [pull] = api.tickets
    assert "Closes" not in pull["body"]


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"archived": True}, "is archived"),
        ({"has_pull_requests": False}, "pull requests turned off"),
        ({"permissions": {"pull": True, "push": False}}, "cannot write"),
    ],
)
def test_a_repository_that_takes_no_pull_request(world, api, state, words):
    api.repository |= state
    for flags in ([], ["--issue-only"], ["--issue", "1"]):
        world.cli("publish", *flags).refused(words)
    assert (api.tickets, git(world.harness, "branch", "--list", "retro/*")) == ([], "")


def test_a_repository_that_is_not_there(world, api):
    api.refusals["GET"] = 404, {"message": "Not Found"}
    world.cli("publish").refused("does not exist")


def test_an_apps_token_is_shown_no_permissions_and_may_publish(world, api):
    api.repository["permissions"] = {"pull": False, "push": False}
    assert "#2, opened" in world.cli("publish").ok().out
