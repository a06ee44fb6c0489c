"""Times `try` on 5,000 calls, for several kinds of change. docs/speed.md has the figures.

./run python -m benchmarks.trial
"""

import json
import shutil
import statistics
import time

from benchmarks.commands import run, scratch_world
from tests.support.replay_rig import Rig
from tests.support.world import edit, git, write

SESSIONS, CALLS_IN_EACH, BRANCHES, RUNS = 50, 100, 10, 3
COMMANDS = ("git status", "npm test", "git push origin work", "ls src", "cargo build")
GREP = "if grep -q 'git push'; then echo BLOCKED >&2; exit 2; fi"
JQ = "case $(jq -r .tool_input.command) in 'git push'*) echo BLOCKED >&2; exit 2;; esac"


def new_hook(rig):
    rig.hook(GREP, matcher="Bash")


def changed_hook(rig, body=GREP):
    """Each call goes to both versions."""
    hook = rig.hook(body.replace("git push", "git pull"), matcher="Bash")
    commit(rig)
    edit(hook, "git pull", "git push")


def changed_hook_that_looks_at_files(rig):
    changed_hook(rig, f"[ -f notes.md ]; {GREP}")


def changed_hook_with_jq(rig):
    changed_hook(rig, JQ)


def new_rule(rig):
    write(rig.settings, {"permissions": {"deny": ["Bash(git push *)"]}})


def new_check(rig):
    rig.handler("*", command="harness-retro guard")
    rig.world.settings("checks: {no-push: {never: 'Bash(git push *)'}}")


def commit(rig):
    git(rig.world.harness, "add", "--all")
    git(rig.world.harness, "commit", "--allow-empty", "--message", "The harness")


def record_sessions(world):
    for number in range(SESSIONS):
        session = world.session(f"s{number}")
        session.common = {"gitBranch": f"feat/{number % BRANCHES}"}
        for call in range(CALLS_IN_EACH):
            session.call("Bash", {"command": f"{COMMANDS[call % len(COMMANDS)]} # {number}-{call}"})


def measure(world, change, runs):
    shutil.rmtree(world.harness)
    git(world.root, "init", str(world.harness))
    change(Rig(world))
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        report = json.loads(run(world, "try", world.project, "--json"))
        seconds.append(time.perf_counter() - started)
        assert len(report["newly_blocked"]) == SESSIONS * CALLS_IN_EACH // len(COMMANDS)
    title = change.__name__.replace("_", " ")
    print(f"{title:<34} {statistics.median(seconds):6.1f} s ({min(seconds):.1f} to {max(seconds):.1f})", flush=True)


def main():
    changes = [new_rule, new_check, new_hook, changed_hook, changed_hook_that_looks_at_files]
    with scratch_world() as world:
        record_sessions(world)
        for change in changes:
            measure(world, change, RUNS)
        if shutil.which("jq"):
            measure(world, changed_hook_with_jq, runs=1)


if __name__ == "__main__":
    main()
