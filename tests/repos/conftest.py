import json

import pytest

from tests.support.repository import Repository


@pytest.fixture
def repo(world):
    world.project = str(world.root / "repo")
    return Repository(world.root / "repo")


@pytest.fixture
def search(world):
    return lambda *flags: json.loads(world.cli("leftovers", world.project, *flags).ok().out)


@pytest.fixture
def hints(search):
    return lambda *flags: [item["hint"] for item in search(*flags)["leftovers"]]
