import pytest

from tests.support.advice import Retro


@pytest.fixture
def retro(world):
    return Retro(world)


@pytest.fixture
def opened(world, browser):
    """Runs the retro, and opens its report."""

    def run_and_open(*flags, **options):
        world.run(*flags).ok()
        return browser.open(world.work / "report.html", **options)

    return run_and_open
