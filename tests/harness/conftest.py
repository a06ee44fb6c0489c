import pytest

from tests.support.harness_rig import Rig


@pytest.fixture
def rig(tmp_path, monkeypatch):
    rig = Rig(tmp_path)
    # Git's settings stay those of the scratch home that every test has.
    (rig.user.parent / ".gitconfig").write_bytes((rig.user.home() / ".gitconfig").read_bytes())
    monkeypatch.setenv("HOME", str(rig.user.parent))
    return rig
