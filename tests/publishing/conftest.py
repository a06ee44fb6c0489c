import pytest

from tests.support.world import ALLOW


@pytest.fixture
def drafted(world):
    """Writes a finished retro with one false block into the harness."""

    def draft():
        world.blocks(1).prompt("No, not like that")
        world.label(ALLOW)
        world.run().ok()

    return draft
