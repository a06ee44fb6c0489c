"""The forge's token reaches the forge alone, whether we send it or git does."""

import pytest

from harness_retro.core.errors import BadInputError
from harness_retro.publishing.branch import Origin
from harness_retro.publishing.forge import find_remote
from harness_retro.publishing.gitea import Gitea
from tests.support.gitea import free_port
from tests.support.proxy import VARIABLES, recording_proxy, recording_server
from tests.support.world import git


@pytest.mark.parametrize("named_in", ["variables", "http.proxy", "http.{url}.proxy", "remote.origin.proxy"])
def test_no_proxy_sees_a_publication_over_plain_http(world, forge, drafted, monkeypatch, named_in):
    drafted()
    with recording_proxy(monkeypatch, VARIABLES if named_in == "variables" else ()) as proxy:
        if named_in != "variables":
            forge.git("config", named_in.format(url=forge.url), proxy.url)
        result = world.cli("publish")
    assert proxy.heard == []
    assert [pull["html_url"] in result.ok().out for pull in forge.pulls()] == [True]


def origin_at(world, monkeypatch, address):
    monkeypatch.setenv("GITEA_TOKEN", "made-up")
    git(world.harness, "init")
    git(world.harness, "commit", "--allow-empty", "-m", "Start")
    git(world.harness, "remote", "add", "origin", f"{address}/o/r.git")
    return Origin(world.harness, Gitea(find_remote(world.harness, "")).git_variables)


def test_git_keeps_its_proxy_for_https_and_not_for_a_plain_push_url(world, monkeypatch):
    origin = origin_at(world, monkeypatch, f"https://127.0.0.1:{free_port()}")
    with recording_proxy(monkeypatch) as proxy, recording_server() as mirror:
        git(world.harness, "remote", "set-url", "--push", "origin", f"{mirror.url}/o/r.git")
        with pytest.raises(BadInputError, match="git ls-remote"):
            origin.fetch()
        with pytest.raises(BadInputError, match="git push"):
            origin.push("main")
    assert ([request.split()[0] for request in proxy.heard], len(mirror.heard)) == (["CONNECT"], 1)
    assert "made-up" not in "".join(proxy.heard + mirror.heard)


def test_git_follows_no_redirect_with_the_token(world, monkeypatch):
    def redirect(head):
        return f"HTTP/1.0 302 Found\r\nLocation: {elsewhere.url}{head.split()[1]}\r\n\r\n"

    # The answer that makes git go on, with requests of its own to the new address.
    welcome = (
        "HTTP/1.0 200 OK\r\nContent-Type: application/x-git-upload-pack-advertisement\r\n\r\n"
        "000eversion 2\n000cls-refs\n0000"
    )
    with (
        recording_server(lambda _: welcome) as elsewhere,
        recording_server(redirect) as server,
        pytest.raises(BadInputError, match="git ls-remote"),
    ):
        origin_at(world, monkeypatch, server.url).fetch()
    assert ("token made-up" in server.heard[0], elsewhere.heard) == (True, [])
