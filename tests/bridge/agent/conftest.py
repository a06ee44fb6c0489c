"""These tests also run on Python 3.9, without the conftest.py above them: see .ci/run."""

import pytest

from tests.support.bridge.agent_rig import HUB_TOKEN, FakeClock, Hub, Rig
from tests.support.bridge.jira_stand_in import Jira


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    for name in ("HOME", "CLAUDE_CONFIG_DIR", "HARNESS_RETRO_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def is_cloud():
    return True


@pytest.fixture
def rig(is_cloud, tmp_path, monkeypatch):
    clock = FakeClock()
    with Hub() as hub, Jira(is_cloud, now=lambda: clock.passed) as jira:
        for name, value in {**jira.credentials, "HARNESS_RETRO_BRIDGE_TOKEN": HUB_TOKEN}.items():
            monkeypatch.setenv(name, value)
        yield Rig(hub, jira, clock, tmp_path)
