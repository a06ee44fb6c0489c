"""How often a verdict is wrong, and how often it finds a real change. docs/findings.md has the figures.

./run python -m benchmarks.verdicts
"""

import random
from collections import Counter
from dataclasses import dataclass

from harness_retro.core.settings import Settings
from harness_retro.engine.graph import load_graph
from harness_retro.findings.rule import Rules
from harness_retro.findings.verdicts import judge
from harness_retro.measures.changes import VerdictSettings
from harness_retro.measures.metrics_file import MetricsFile
from harness_retro.measures.variation import Variation, dispersions, period_sizes
from harness_retro.retros.earlier import EarlierFinding, EarlierRetros

PATH = "metrics.owner_denials"
FINDING = EarlierFinding("RT-1", "", None, PATH, "down", "2026-01-01", True)


@dataclass(frozen=True)
class Population:
    # Events in a session of mean size.
    events: float
    # The standard deviation of a session's own rate, over the mean rate.
    spread: float
    # The mean number of events that come together.
    burst: float = 1


POPULATIONS = {
    "frequent, clustered": Population(events=10, spread=0.5),
    "frequent, in bursts": Population(events=20, spread=0.5, burst=2),
    "frequent, in few sessions": Population(events=10, spread=1.5),
    "rare": Population(events=0.5, spread=1),
}


def period(chance, population, sessions, factor=1.0):
    """A metrics file. Sessions are of very different sizes, and each has a rate of its own."""
    calls, events, shape = {}, {}, population.spread**-2
    for session in map(str, range(sessions)):
        calls[session] = max(1, round(100 * chance.lognormvariate(-0.32, 0.8)))
        expected = factor * population.events * calls[session] / 100 * chance.gammavariate(shape, 1 / shape)
        events[session], clock = 0, chance.expovariate(1)
        while clock < expected / population.burst:
            events[session] += 1
            # The next one follows at once, or after a wait.
            clock += 0 if chance.random() > 1 / population.burst else chance.expovariate(1)
    exposure = {"call": calls}
    variation = Variation(period_sizes(exposure), dispersion=dispersions({PATH: ("call", events, 1.0)}, exposure))
    return MetricsFile(values={PATH: sum(events.values())}, variation=variation)


def shares(population, factor, trials, sessions=30):
    """Of each verdict, when the rate is multiplied by `factor`."""
    chance, settings, found = random.Random(f"{population}{factor}"), Settings(load_graph().pipeline.rules), Counter()
    rules, least = Rules(settings), settings.get("verdicts", VerdictSettings)
    for _ in range(trials):
        earlier = EarlierRetros({FINDING.retro: period(chance, population, sessions)}, findings=[FINDING])
        [verdict] = judge(period(chance, population, sessions, factor), earlier, rules, least)
        found[verdict.verdict] += 1 / trials
    return found


if __name__ == "__main__":
    print(f"{'event':<28}{'verdict with no change':>24}{'halving found':>16}")
    for name, population in POPULATIONS.items():
        same, halved = shares(population, 1, 4000), shares(population, 0.5, 4000)
        print(f"{name:<28}{same['improved'] + same['worse']:>24.1%}{halved['improved']:>16.1%}")
