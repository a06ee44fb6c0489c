import json

import pytest

from tests.support.replay_rig import Rig
from tests.support.world import git, write


class Bench(Rig):
    """A harness in git, and a session whose calls a change is tried on."""

    def __init__(self, world):
        super().__init__(world)
        git(world.harness, "init")
        self.session = world.session()

    def commit(self):
        git(self.world.harness, "add", "--all")
        git(self.world.harness, "commit", "--allow-empty", "--message", "The harness")

    def calls(self, *commands):
        return [self.session.call("Bash", {"command": command}) for command in commands]

    def permissions(self, **lists):
        written = json.loads(self.settings.read_text()) if self.settings.exists() else {}
        write(self.settings, written | {"permissions": lists})

    def tried(self, *flags):
        return self.world.cli("try", self.world.project, *flags)

    def report(self, *flags):
        return json.loads(self.tried("--json", *flags).ok().out)

    def changed(self, *flags):
        """The commands or paths of each list of rows that has any."""
        lists = {kind: rows for kind, rows in self.report(*flags).items() if isinstance(rows, list) and rows}
        rows = {kind: it for kind, it in lists.items() if isinstance(it[0], dict) and "input" in it[0]}
        return {kind: [next(iter(row["input"].values())) for row in it] for kind, it in rows.items()}


@pytest.fixture
def bench(world):
    return Bench(world)
