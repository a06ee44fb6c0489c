import pytest

from harness_retro.bridge.bundle import bundle_bytes
from tests.support.bridge.agent_rig import HUB_TOKEN
from tests.support.bridge.parts import TOKEN_VARIABLE


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """The agent's file, with the hub's token in the environment of both sides."""
    monkeypatch.setenv(TOKEN_VARIABLE, HUB_TOKEN)
    monkeypatch.delenv("JIRA_EMAIL", raising=False)
    (tmp_path / "agent.pyz").write_bytes(bundle_bytes())
    return str(tmp_path / "agent.pyz")
