"""Times the hub's claim in a short queue and a long one. docs/speed.md has the figures.

./run python -m benchmarks.bridge [--drain]
"""

import argparse
import os
import secrets
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from harness_retro.bridge.commands import NewIssue
from tests.support.bridge.parts import TOKEN_VARIABLE, queue
from tests.support.serving import served

SHORT, LONG, CLAIMS, AGENTS = 300, 10_000, 300, 6
TOKEN = secrets.token_hex(16)


@contextmanager
def hub_with(count):
    """Four commands an issue, each with a description of 2 kB."""
    with tempfile.TemporaryDirectory(prefix="harness-retro-benchmark-") as home:
        os.environ.update({"HOME": home, "CLAUDE_CONFIG_DIR": home, "HARNESS_RETRO_HOME": home, TOKEN_VARIABLE: TOKEN})
        with queue() as it:
            for number in range(count):
                label = f"issue{number // 4}"
                it.add(label, str(number), NewIssue("AURORA", "Task", label, "A title", "x" * 2000))
        with served() as hub:
            yield hub


def post(hub, path, agent, body=None):
    reply = hub.ask(f"/bridge/{path}?agent={agent}", "POST", body, Authorization=f"Bearer {TOKEN}")
    if reply.status != 200:
        sys.exit(f"{path} gave {reply.status}: {reply.text}")
    return reply.json


def take_one(hub, agent):
    """The command's id and the milliseconds of its claim, or None if there is none."""
    started = time.perf_counter()
    if not (command := post(hub, "claim", agent)["command"]):
        return None
    elapsed = time.perf_counter() - started
    post(hub, f"commands/{command['id']}/result", agent, '{"status": "done"}')
    return command["id"], elapsed * 1000


def compare():
    with hub_with(SHORT) as short, hub_with(LONG) as long:
        # In turns, so that the machine's load weighs on both alike.
        pairs = [[take_one(hub, "one")[1] for hub in (short, long)] for _ in range(CLAIMS)]
    medians = []
    for count, times in zip((SHORT, LONG), zip(*pairs, strict=True), strict=True):
        medians.append(statistics.median(times))
        print(f"{count:6,} queued: median {medians[-1]:.1f} ms, 95% {statistics.quantiles(times, n=20)[-1]:.1f} ms")
    return medians[1] <= medians[0] * 1.2


def drain():
    with hub_with(LONG) as hub, ThreadPoolExecutor(AGENTS) as pool:
        shares = list(pool.map(lambda agent: list(iter(lambda: take_one(hub, agent), None)), range(AGENTS)))
    ids = [command_id for share in shares for command_id, _ in share]
    print(f"{AGENTS} agents took {len(ids):,} commands, {len(set(ids)):,} of them different, with no error")
    return len(ids) == len(set(ids)) == LONG


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drain", action="store_true", help="have several agents empty the long queue instead")
    sys.exit(0 if (drain if parser.parse_args().drain else compare)() else 1)
