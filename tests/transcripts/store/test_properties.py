"""Seeded proofs that the store loses nothing and leaks nothing."""

import os
import random
import string
from collections import Counter
from datetime import datetime, timedelta

import pytest

from harness_retro.transcripts.claude.writer import TranscriptWriter
from tests.support.busy import Client, act, fill
from tests.support.world import ALLOW, append, everything_stored, fake_secret, rows, write


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 6))))
def test_any_sequence_of_changes_gives_what_an_empty_store_gives(world, seed):
    chance = random.Random(seed)
    world.session("steady").prompt("go")
    client = Client(world, chance)
    client.start()
    for step in range(1, 61):
        client.do_something()
        if chance.random() < 0.5:
            world.cli("archive").ok() if chance.random() < 0.7 else world.metrics()
        if step % 20 == 0:
            assert world.figures() == world.from_an_empty_store()


def test_a_file_read_line_by_line_gives_the_same_export_and_figures(world):
    chance, source = random.Random(2), TranscriptWriter(world.root / "all.jsonl", "s1", "/p/repo", "2026-11-02")
    for _ in range(60):
        act(source, chance)
    for line in source.path.read_bytes().splitlines(keepends=True):
        append(world.session().path, line)
        world.cli("archive").ok()
    assert world.figures() == world.from_an_empty_store()
    world.settings("block_marker: ''")
    exports = []
    for _ in ("line by line", "at once"):
        assert world.run().code == 4
        exports.append(rows(export := world.fixtures / "hook-blocks-2026-11-01.jsonl"))
        export.unlink(), world.store.unlink()
    assert exports[0] == exports[1] != []


def test_the_number_of_workers_changes_nothing(world):
    fill(world, random.Random(3), sessions=8)
    results = []
    for workers in (1, 2, 5):
        world.settings(f"store: {{workers: {workers}}}")
        world.doit("corrections", "metrics").ok()
        results.append([(world.work / name).read_bytes() for name in ("metrics.json", "corrections.json")])
        world.store.unlink()
    # In this process there are threads, so its workers are started the other way.
    assert world.candidates() == world.from_an_empty_store()[1] != []
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    ("seed", "timezone", "days", "midnight"),
    [
        (0, "UTC", ("2026-11-03", "2026-11-04"), "2026-11-04T00:00"),
        (1, "Asia/Kathmandu", ("2026-11-03", "2026-11-04"), "2026-11-03T18:15"),
        # A day of 25 hours.
        (2, "America/St_Johns", ("2026-11-01", "2026-11-02"), "2026-11-02T03:30"),
    ],
)
def test_adjacent_periods_add_up_to_the_whole(world, seed, timezone, days, midnight):
    def counts(*flags, **period):
        document = world.document(*flags, **period)
        metrics, sources = document["metrics"], document["sources"]
        found = {name: metrics[name] for name in ("prompts", "turns", "interruptions", "owner_denials")}
        found |= {name: metrics[name]["total"] for name in ("tool_calls", "hook_blocks", "classifier_denials")}
        found |= {"errors": metrics["tool_errors"], "hook runs": metrics["hook_runs"]["total"]}
        return Counter(found | metrics["tokens"] | {"bytes": sources["bytes"], "bad": sources["bad_lines"]})

    def halves():
        return counts("--until", days[0]), counts(since=days[1])

    world.settings(f"timezone: {timezone}")
    edge = world.session("edge", start=(datetime.fromisoformat(midnight) - timedelta(seconds=60)).isoformat())
    edge.prompt("before")
    edge.prompt("before")
    turn = edge.reply("one turn on both days")
    edge.record("attachment", attachment={"type": "queued_command", "prompt": "at midnight"})
    edge.reply("its end", turn=turn, output=999)
    assert [(half["prompts"], half["output"]) for half in halves()] == [(2, 999), (1, 0)]
    fill(world, random.Random(seed), acts=60)
    append(world.session("fork").path, world.session("s0").path.read_bytes())
    assert sum(halves(), Counter()) == +counts()


@pytest.mark.parametrize("seed", range(3))
def test_no_secret_at_any_offset_reaches_any_file(world, seed):
    chance, session, secrets = random.Random(seed), world.session(), []
    forms = ["ghp_{}", "--token {}", "API_KEY={}", "https://me:{}@example.com", "sk-ant-{}", "own~{}"]
    write(world.store.with_name("settings.yaml"), "secrets: {patterns: ['own~\\w+']}")
    session.prompt("go")
    for number in range(150):
        secrets.append("k7" + fake_secret(30, string.ascii_lowercase + string.digits, seed=f"{seed}/{number}"))
        secret = chance.choice(forms).format(secrets[-1])
        before = chance.choice([chance.randrange(320), chance.randrange(3950, 4010)])
        session.common = {"gitBranch": f"fix {secret}", "cwd": f"/p/repo/ {secret}"}
        act(session, chance, f"no {'я' * before} {secret} {'y' * chance.randrange(220)}")
        if number % 25 == 0:
            world.cli("archive").ok()

    stopped = world.run()
    world.label(*[ALLOW] * len(rows(world.fixtures / "hook-blocks-2026-11-01.jsonl")))
    results = [stopped, world.run().ok(), world.cli("archive", "--status").ok()]
    everything = everything_stored(world) + "".join(result.out + result.err for result in results)
    assert everything.count("<redacted>") > 150
    assert [secret for secret in secrets if secret[:8] in everything or secret[-8:] in everything] == []
