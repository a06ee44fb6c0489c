import pytest

from tests.support.advice import Retro
from tests.support.guarded import Guarded


@pytest.fixture
def retro(world):
    return Retro(world)


@pytest.fixture
def guarded(world):
    return Guarded(world)
