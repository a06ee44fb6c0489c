"""Times the whole `doit retro` against ccusage on the same files. docs/speed.md has the method and the figures.

./run python -m benchmarks.retro [--megabytes 10000]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from harness_retro.transcripts.claude.writer import TranscriptWriter

CHECKOUT = Path(__file__).resolve().parent.parent
TOOLS = CHECKOUT.parent / "shared" / "tools"
CCUSAGE = "ccusage@20.0.24"
# The share of ccusage's time that each run must stay under.
LIMITS = {
    "new retro": 0.5,
    "with three checks": 0.5,
    "first run": 2.5,
    "nothing changed": 0.15,
    "one session grew": 0.3,
}
# Each of these, and `show`, must answer within a second.
LOOKUPS = {
    "search text": ["no such file"],
    "search calls": ["--calls", "Bash(gh pr *)"],
    "search failed": ["--failed"],
    "search prompts": ["--prompts", "test"],
}
# A retro proposes a check for each of these, counts it, and tries its patch on the period's calls.
RULES = "- Use `pnpm`, not `npm`.\n- Run `cargo fmt` before committing.\n- Never commit to main.\n"


class Bench:
    def __init__(self, folder, project, since):
        self.folder, self.project = folder, project
        self.history, self.harness, self.home = folder / "history", folder / "harness", folder / "home"
        self.store = self.home / "harness-retro" / "events.sqlite3"
        # An installed program has its bytecode, so it must be written.
        self.environment = {name: it for name, it in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.history),
            "HARNESS_RETRO_HOME": str(self.store.parent),
        }
        (folder / "empty.py").write_text("def task_nothing():\n    return {'actions': None}\n")
        doit = Path(sys.executable).with_name("doit")
        self.empty_doit = [doit, "-f", folder / "empty.py"]
        self.retro = [doit, "-f", CHECKOUT / "dodo.py", "retro", f"project={project}", "since=2025-01-01"]
        self.new_retro = [*self.retro[:-1], f"since={since}"]
        self.program = doit.with_name("harness-retro")

    def start_afresh(self):
        for folder in (self.harness, self.home):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def start_a_harness_with_rules(self):
        shutil.rmtree(self.harness)
        self.harness.mkdir()
        (self.harness / "CLAUDE.md").write_text(RULES)

    def grow_a_session(self):
        largest = max(self.history.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
        session = TranscriptWriter(largest, str(uuid.uuid4()), self.project, "2026-11-01T10:00")
        session.prompt("no, run the tests first")
        session.call("Bash", {"command": "cat src/app.py"})

    def start(self, command, stdout=subprocess.DEVNULL):
        return subprocess.Popen(command, cwd=self.harness, env=self.environment, stdout=stdout)

    def lookups(self):
        searches = {name: [self.program, "search", self.project, *words] for name, words in LOOKUPS.items()}
        found = self.start([*searches["search failed"], "--json"], subprocess.PIPE).communicate()[0]
        return searches | {"show": [self.program, "show", json.loads(found)[-1]["id"]]}

    def seconds(self, command):
        started = time.perf_counter()
        if exit_code := self.start(command).wait():
            sys.exit(f"{command[0]} ended with exit code {exit_code}")
        return time.perf_counter() - started

    def peak_megabytes(self, command):
        """The resident memory of all its processes together. Sampled in a run of its own, as sampling takes time."""
        process, peak = self.start(command), 0
        root, waiting = psutil.Process(process.pid), threading.Thread(target=process.wait)
        waiting.start()
        while waiting.is_alive():
            with suppress(psutil.Error):
                peak = max(peak, sum(it.memory_info().rss for it in (root, *root.children(recursive=True))))
            waiting.join(0.01)
        return peak / 1e6


def one_round(bench, ccusage):
    bench.start_afresh()
    times = {"ccusage": bench.seconds(ccusage), "first run": bench.seconds(bench.retro)}
    times["empty doit"] = bench.seconds(bench.empty_doit)
    times["nothing changed"] = bench.seconds(bench.retro) - times["empty doit"]
    bench.grow_a_session()
    times["one session grew"] = bench.seconds(bench.retro) - times["empty doit"]
    bench.start_afresh()
    times["archive"] = bench.seconds([bench.program, "archive"])
    times["new retro"] = bench.seconds(bench.new_retro)
    bench.start_a_harness_with_rules()
    times["with three checks"] = bench.seconds(bench.new_retro)
    return times | {name: bench.seconds(command) for name, command in bench.lookups().items()}


def install_ccusage(folder):
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, CCUSAGE], check=True)
    (binary,) = folder.glob("node_modules/@ccusage/*/bin/ccusage")
    binary.chmod(0o755)
    return [binary, "claude", "daily", "--offline", "--json"]


def report(bench, ccusage, rounds):
    """Prints the figures, and says whether all are within their limits."""
    size = sum(path.stat().st_size for path in bench.history.rglob("*.jsonl"))
    print(f"{size / 1e6:,.0f} MB, {len(os.sched_getaffinity(0))} cores, median of {len(rounds)} rounds")
    shares = {name: statistics.median(times[name] / times["ccusage"] for times in rounds) for name in rounds[0]}
    for name, share in shares.items():
        seconds = [times[name] for times in rounds]
        spread = f"({min(seconds):.2f} to {max(seconds):.2f})"
        print(f"{name:<17} {statistics.median(seconds):6.2f} s {spread:<17} {share:5.2f} of ccusage")
    bench.start_afresh()
    ours, theirs = bench.peak_megabytes(bench.retro), bench.peak_megabytes(ccusage)
    stored = bench.store.stat().st_size
    print(f"peak memory       {ours:,.0f} MB; ccusage {theirs:,.0f} MB")
    print(f"event store       {stored / 1e6:,.0f} MB, {stored / size:.1%} of the transcripts")
    is_small = ours < (400 if size < 2e9 else 1000) and stored < size / 10
    is_prompt = all(statistics.median(times[name] for times in rounds) < 1 for name in (*LOOKUPS, "show"))
    return is_small and (is_prompt or size > 2e9) and all(shares[name] <= limit for name, limit in LIMITS.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", default="1000", help="of the history that inflate.py builds")
    parser.add_argument("--history", type=Path, help="time a copy of this claude_dir in its place")
    parser.add_argument("--project", default="/bench/app")
    parser.add_argument("--since", default="2026-07-26", help="the first day of the new retro")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if not arguments.history and not TOOLS.is_dir():
        parser.error(f"{TOOLS} is absent; name your own transcripts in --history and --project")
    with tempfile.TemporaryDirectory(prefix="harness-retro-benchmark-") as scratch:
        bench = Bench(Path(scratch), arguments.project, arguments.since)
        if arguments.history:
            shutil.copytree(arguments.history / "projects", bench.history / "projects")
        else:
            subprocess.run([sys.executable, TOOLS / "inflate.py", bench.history, arguments.megabytes], check=True)
        os.sync()
        ccusage = install_ccusage(bench.folder)
        return 0 if report(bench, ccusage, [one_round(bench, ccusage) for _ in range(arguments.rounds)]) else 1


if __name__ == "__main__":
    sys.exit(main())
