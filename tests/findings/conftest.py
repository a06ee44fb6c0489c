import pytest

from tests.support.advice import Retro


@pytest.fixture
def retro(world):
    return Retro(world)
