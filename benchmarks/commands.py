"""Times `hooks test`, `leftovers` and a huge prompt. docs/speed.md has the figures.

./run python -m benchmarks.commands
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.replay_rig import Rig
from tests.support.repository import Repository
from tests.support.world import SINCE, World

CASES, BRANCHES, PROMPT_BYTES, RUNS = 200, 300, 10_000_000, 5


@contextmanager
def scratch_world():
    with tempfile.TemporaryDirectory(prefix="harness-retro-benchmark-") as scratch:
        os.environ.update({name: f"{scratch}/{name}" for name in ("CLAUDE_CONFIG_DIR", "HARNESS_RETRO_HOME")})
        os.environ["HOME"] = scratch
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        Path(scratch, ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n")
        yield World(Path(scratch), capsys=None)


def run(world, *arguments):
    command = [sys.executable, "-m", "harness_retro", *map(str, arguments)]
    return subprocess.run(command, cwd=world.harness, check=True, stdout=subprocess.PIPE).stdout


def show_time(title, work):
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    print(f"{title:<34} {statistics.median(seconds):6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})")


def replay(world):
    rig = Rig(world)
    rig.hook('if grep -q "git push"; then echo BLOCKED >&2; exit 2; fi')
    sandbox = {"branch": "feat/1-x", "files": {"docs/plan.md": "# plan"}}
    for number in range(CASES // 2):
        rig.case(f"git log -{number}", "allow", sandbox=sandbox)
        rig.case(f"git push origin v{number}", "block", sandbox=sandbox)
    run(world, "hooks", "build")
    show_time(f"hooks test, {CASES} cases", lambda: run(world, "hooks", "test"))


def leftovers(world):
    """A quarter of the branches is merged in each of three ways, and the rest not at all."""
    repository = Repository(world.root / "repository")
    for number in range(BRANCHES):
        branch = repository.branch(f"feat/{number}")
        if how := ("--no-ff", "--squash", "rebase", None)[number % 4]:
            repository.merge(branch, how)
    found = json.loads(run(world, "leftovers", repository.path))["totals"]["local-branch"]
    show_time(f"leftovers, {found} of {BRANCHES} branches", lambda: run(world, "leftovers", repository.path))


def huge_prompt(world):
    def from_an_empty_store():
        world.store.unlink(missing_ok=True)
        run(world, "metrics", world.project, "--since", SINCE)

    sentence = "No, read the notes in docs/plan.md again: the token is refreshed by the client.\n"
    world.session().prompt(sentence * (PROMPT_BYTES // len(sentence)))
    show_time(f"metrics, a prompt of {PROMPT_BYTES // 10**6} MB", from_an_empty_store)


def main():
    with scratch_world() as world:
        for measure in (replay, leftovers, huge_prompt):
            measure(world)


if __name__ == "__main__":
    main()
