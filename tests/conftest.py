import os
import signal
import sysconfig

import pytest

from tests.support.browser import browser, chromium  # noqa: F401
from tests.support.gitea import Server
from tests.support.world import World

# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_real_client(tmp_path_factory, monkeypatch):
    """No test can reach the real home folder, its transcripts or settings, or a real `claude`."""
    home = tmp_path_factory.mktemp("home")
    stand_in = home / "bin" / "claude"
    stand_in.parent.mkdir()
    stand_in.write_text(f"#!/bin/sh\ntouch '{home}/claude-was-run'\nexit 99\n")
    stand_in.chmod(0o755)
    (home / "tmp").mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    for name in [name for name in os.environ if name.startswith(("XDG_", "GIT", "DOIT_", "FORGEJO_", "GH_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    monkeypatch.setenv("HARNESS_RETRO_HOME", str(home / "harness-retro"))
    monkeypatch.setenv("TMPDIR", str(home / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv(
        "PATH", os.pathsep.join([str(stand_in.parent), sysconfig.get_path("scripts"), os.environ["PATH"]])
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(home)
    yield
    assert not (home / "claude-was-run").exists()


@pytest.fixture
def world(tmp_path, capsys, monkeypatch):
    world = World(tmp_path.resolve(), capsys)
    monkeypatch.chdir(world.harness)
    return world


@pytest.fixture(scope="session")
def gitea_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture
def forge(gitea_server, world, monkeypatch):
    """A repository on Gitea, with the harness as its clone."""
    monkeypatch.setenv("GITEA_TOKEN", gitea_server.token)
    return gitea_server.host(world.harness)
