"""A Gitea repository that has no issues of its own, or takes no pull request."""

import pytest

from tests.support.world import NAME, append

# Gitea only links to it.
TRACKER = {"external_tracker_url": "https://tracker.invalid", "external_tracker_style": "numeric"}
WITHOUT_ISSUES = pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"has_issues": False}, "issues turned off"),
        ({"has_issues": True, "external_tracker": TRACKER}, "external tracker"),
    ],
)


@pytest.fixture(autouse=True)
def retro(forge, drafted):
    drafted()


def refused_in_every_form(world, forge, *words):
    for flags in ([], ["--issue-only"], ["--issue", "1"]):
        world.cli("publish", *flags).refused(*words)
    assert forge.git("branch", "--format=%(refname:short)") == "main"


@WITHOUT_ISSUES
@pytest.mark.parametrize("is_main_ahead", [False, True])
def test_without_issues_there_is_a_pull_request_that_names_none(world, forge, settings, reason, is_main_ahead):
    forge.api("PATCH", **settings)
    if is_main_ahead:
        forge.commit({"own.txt": "unpushed"})
    world.cli("publish", "--issue", "1").refused(reason, "leave out --issue")
    assert reason in world.cli("publish", "--issue-only").ok().out
    assert list(forge.tips()) == ["main"]
    assert reason in world.cli("publish").ok().out
    append(world.draft, "\nA conclusion.\n")
    assert "#1, already open" in world.cli("publish").ok().out
    assert "#1, already open" in world.cli("publish", "--issue-only").ok().out
    [pull] = forge.pulls()
    assert pull["body"].startswith("The draft is")
    assert forge.git("log", "--format=%B", f"origin/main..retro/{NAME}").split("\n\n") == [f"Retro {NAME}: repo"] * 2


@WITHOUT_ISSUES
def test_issues_that_go_and_come_back_while_the_retro_is_open(world, forge, settings, reason):
    world.cli("publish").ok()
    forge.api("PATCH", **settings)
    assert reason in world.cli("publish").ok().out
    forge.api("PATCH", has_issues=True)
    assert "#1, already open" in world.cli("publish").ok().out
    assert (len(forge.issues()), len(forge.pulls())) == (1, 1)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"archived": True}, "is archived"),
        ({"has_pull_requests": False}, "pull requests turned off"),
        ({"has_code": False}, "code turned off"),
    ],
)
def test_a_repository_that_takes_no_pull_request(world, forge, settings, reason):
    forge.api("PATCH", **settings)
    refused_in_every_form(world, forge, reason)


def test_a_mirror(world, forge):
    forge.api("PATCH", private=False)
    mirror = forge.server.api(
        "POST", "repos/migrate", clone_addr=forge.url, repo_name=f"{forge.name}-copy", mirror=True
    )
    forge.git("remote", "set-url", "origin", mirror["clone_url"])
    refused_in_every_form(world, forge, "is a mirror")


@pytest.mark.parametrize(
    ("access", "reason"),
    [
        ({"repo.code": "read", "repo.issues": "read", "repo.pulls": "read"}, "cannot write"),
        ({"repo.code": "write", "repo.issues": "write"}, "may not use the issues or the pull requests"),
    ],
)
def test_a_team_with_too_little_access(world, forge, monkeypatch, access, reason):
    server, team = forge.server, f"team-of-{forge.name}"
    server.api("POST", "orgs", username=team)
    moved = forge.api("POST", "/transfer", new_owner=team)
    made = server.api("POST", f"orgs/{team}/teams", name="some", includes_all_repositories=True, units_map=access)
    server.api("PUT", f"teams/{made['id']}/members/{(user := server.new_user())}")
    forge.git("remote", "set-url", "origin", moved["clone_url"])
    monkeypatch.setenv("GITEA_TOKEN", server.new_token("write:issue,write:repository", user))
    refused_in_every_form(world, forge, reason)
