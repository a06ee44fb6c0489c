import pytest

from tests.support.replay_rig import Rig


@pytest.fixture
def rig(world):
    return Rig(world)
