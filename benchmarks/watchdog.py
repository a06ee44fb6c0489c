"""Times the hook and the history route for docs/speed.md, and simulates the weeks of docs/watchdog.md.

./run python -m benchmarks.watchdog
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness_retro.watchdog import database
from harness_retro.watchdog.client_hooks import hook_command
from harness_retro.watchdog.places import Places
from tests.support.serving import served
from tests.support.simulated_week import Week, fixed_rule_week

ROUNDS, SEEDS = 300, range(1, 21)


def medians(actions):
    """In milliseconds. The actions take turns, so that a busy machine slows them alike."""
    times = {name: [] for name in actions}
    for _ in range(ROUNDS):
        for name, action in actions.items():
            started = time.perf_counter()
            action()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(seconds) * 1000 for name, seconds in times.items()}


def time_the_hook(places):
    event = {"session_id": "s", "hook_event_name": "PostToolUse", "cwd": "/p", "tool_response": "line\n" * 4000}
    given = {"input": json.dumps(event).encode(), "env": os.environ | {"CLAUDE_PID": str(os.getpid())}, "check": True}
    times = medians(
        {
            "python -c pass": lambda: subprocess.run([sys.executable, "-c", "pass"], **given),
            "python -I -S -c pass": lambda: subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], **given),
            "the hook, through sh": lambda: subprocess.run(hook_command(places), shell=True, **given),
        }
    )
    assert json.loads(places.of("s", "beat").read_text())["turn"] == "working"
    hook = times["the hook, through sh"]
    for name, milliseconds in times.items():
        print(f"{name:<22} {milliseconds:5.1f} ms; the hook takes {hook / milliseconds:.2f} times that")
    # The barest start: a virtual environment's .pth files would flatter the hook.
    return hook <= 2 * times["python -I -S -c pass"]


def fill(home, rows):
    (places := Places(home)).create()
    with database.writing(places.database) as sql, sql:
        values = ((time.time() - number, f"session-{number % 500}") for number in range(rows, 0, -1))
        sql.executemany("insert into history values (null, ?, ?, 'redelegation', 'usage limit', '/p')", values)
    os.environ["HARNESS_RETRO_HOME"] = str(home)


def time_the_route(scratch):
    def ask(server):
        assert len(server.ask("/api/watchdog/history?limit=50").json) == 50

    fill(scratch / "small", 100)
    with served() as small:
        fill(scratch / "large", 1_000_000)
        with served() as large:
            times = medians({"100 rows": lambda: ask(small), "1,000,000 rows": lambda: ask(large)})
    for name, milliseconds in times.items():
        print(f"history, {name:<14} {milliseconds:4.1f} ms")
    return times["1,000,000 rows"] <= 1.5 * times["100 rows"]


def report(title, weeks):
    def a_week(name):
        return f"{statistics.mean(week.counts[name] for week in weeks):.1f} {name}"

    print(f"{title}, a week: {', '.join(map(a_week, ('limits', 'crashes', 'starts', 'wasted starts', 'alerts')))}")
    for cause, after_limit in (("a limit", True), ("anything else", False)):
        minutes = [idle / 60 for week in weeks for limited, idle in week.recoveries if limited == after_limit]
        slow = statistics.quantiles(minutes, n=20)[-1]
        print(f"  recovery after {cause}: median {statistics.median(minutes):.1f} min, 95% within {slow:.1f} min")


def main():
    with tempfile.TemporaryDirectory(prefix="harness-retro-benchmark-") as scratch:
        os.environ.update(HOME=scratch, CLAUDE_CONFIG_DIR=scratch)
        os.environ.pop("HARNESS_RETRO_SERVE_TOKEN", None)
        are_fast = [time_the_hook(Places(Path(scratch))), time_the_route(Path(scratch))]
    report("the watchdog", weeks := [Week(seed).live() for seed in SEEDS])
    report("fixed 30 minutes", [fixed_rule_week(seed) for seed in SEEDS])
    violations, passed_over = sum(len(week.violations) for week in weeks), max(it.most_passed_over for it in weeks)
    print(f"the watchdog: {violations} violations; every recoverable session back by cycle {passed_over + 1}")
    return 0 if all(are_fast) and not violations and passed_over < 3 else 1


if __name__ == "__main__":
    sys.exit(main())
