"""`run` remembers each session's slice and counts. Whatever happens between runs, it gives what a first run gives."""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path

import pytest

from harness_retro.measures.session import SessionCounter
from harness_retro.transcripts.event_builder import EventBuilder
from tests.support.busy import Client, fill
from tests.support.world import NAME, append, write

SETTINGS = [
    "",
    "block_marker: ''",
    "corrections: {words: {own: [like]}, threshold: 1}",
    "code: {folders: [lib]}\nsubagents: {tools: [Skill]}",
    "prompts: {wrappers: []}\nexcerpts: {text: 5, action: 9}",
    "secrets: {patterns: ['like \\w+']}",
    "timezone: America/St_Johns",
]
PERIODS = [("2026-11-01", "2026-11-30"), ("2026-11-03", "2026-11-30"), ("2026-11-01", "2026-11-02")]


def results(world, period=PERIODS[0], harness=None):
    """Every file that the steps with a memo write, and the candidates."""
    harness = harness or world.harness
    world.run("--step", "corrections", "--until", period[1], "--harness", harness, since=period[0]).ok()
    files = (harness / ".retro" / NAME).glob("*.json*")
    return {path.name: path.read_text() for path in files if path.name != "stored.json"}


def first_results(world, period=PERIODS[0], with_the_store=False):
    harness = Path(tempfile.mkdtemp())
    if (world.harness / ".claude").exists():
        shutil.copytree(world.harness / ".claude", harness / ".claude")
    with pytest.MonkeyPatch.context() as patch:
        if not with_the_store:
            patch.setenv("HARNESS_RETRO_HOME", tempfile.mkdtemp())
        return results(world, period, harness)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_any_sequence_of_changes_gives_what_a_first_run_gives(world, seed):
    chance, period = random.Random(seed), PERIODS[0]
    for day in (2, 4):
        world.session(f"steady{day}", start=f"2026-11-0{day}T10:00").prompt("go")
    client = Client(world, chance)
    for _ in range(3):
        client.start()
    for _ in range(12):
        for _ in range(chance.choice([1, 1, 2, 8])):
            client.do_something()
        match chance.randrange(8):
            case 0:
                world.settings(chance.choice(SETTINGS))
            case 1:
                period = chance.choice(PERIODS)
            case 2:
                world.cli("archive").ok()
        assert results(world, period) == first_results(world, period)


def test_each_setting_period_and_layout_is_seen_though_no_transcript_changed(world):
    project = world.local_project()
    fill(world, random.Random(1), acts=60)
    plain = results(world)
    for settings, period in [*((it, PERIODS[0]) for it in SETTINGS[1:]), *(("", it) for it in PERIODS[1:])]:
        world.settings(settings)
        assert plain != results(world, period) == first_results(world, period), settings
        world.settings("")
        assert results(world) == plain
    write(project / ".claude/code-paths", "lib/\n")
    assert results(world) == first_results(world)
    assert results(world)["metrics.json"] != plain["metrics.json"]


def test_a_fork_counts_the_records_that_its_original_loses_and_not_those_that_the_store_keeps(world):
    def prompts():
        assert results(world) == first_results(world, with_the_store=True)
        return json.loads(results(world)["metrics.json"])["metrics"]["prompts"]

    original = world.session("a")
    original.prompt("one")
    size = original.path.stat().st_size
    original.prompt("two")
    append(world.session("b").path, original.path.read_bytes())
    assert prompts() == 2
    os.truncate(original.path, size)
    assert prompts() == 2
    original.path.unlink()
    assert prompts() == 2


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def test_only_the_session_that_grew_is_sliced_and_counted_again(world, monkeypatch):
    sessions = [world.session(name) for name in "abc"]
    for session in sessions:
        session.prompt("one")
    results(world)
    sliced, counted = spy(monkeypatch, EventBuilder, "follow"), spy(monkeypatch, SessionCounter, "count")
    sessions[1].prompt("two")
    results(world)
    assert (len(sliced), len(counted)) == (1, 1)


DAMAGE = {
    "empty": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "a tail": lambda data: data + b"\0",
    "a word": lambda data: data.replace(b"Bash", b"Dash"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_memo_counts_as_empty(world, damage):
    fill(world, random.Random(2))
    results(world)
    for memo in (world.work / "slice.memo", world.work / "metrics.memo"):
        damaged = DAMAGE[damage](sound := memo.read_bytes())
        assert damaged != sound
        memo.write_bytes(damaged)
    world.session("later").prompt("one")
    assert results(world) == first_results(world)
