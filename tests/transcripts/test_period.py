"""Which records lie in the period, and that each counts once."""

import random

import pytest

from tests.support.world import append, edit


def test_a_long_session_across_the_start_counts_only_its_later_records_and_no_start_context(world):
    session = world.session(start="2026-10-30T10:00")
    session.typed_skill("role", "dev")
    session.prompt("before")
    session.reply("before", output=1000)
    session.jump_to("2026-11-01T00:00")
    session.prompt("after")
    session.reply("after", output=7)
    world.session("over", start="2026-10-31T23:59:59").prompt("before")
    document = world.document()
    metrics = document["metrics"]
    assert (document["sources"]["sessions"], metrics["prompts"], metrics["tokens"]["output"]) == (1, 1, 7)
    assert metrics["start_context"] == {"median": None, "min": None, "max": None}
    assert (metrics["roles"], metrics["skills"]) == ({"dev": 1}, {})


def test_a_record_without_a_time_takes_the_one_before_it_or_else_the_first(world):
    old = world.session("old", start="2026-10-31T10:00")
    old.reply("before")
    old.prompt("inherits October", timestamp=None)
    old.jump_to("2026-11-01T10:00")
    old.reply("after")
    old.prompt("inherits November", timestamp="soon")
    new = world.session("new")
    new.prompt("opens the file", timestamp=None)
    new.reply("dated")
    assert world.metrics()["prompts"] == 2


@pytest.mark.parametrize(("timezone", "expected"), [("UTC", ["b", "c"]), ("Europe/Moscow", ["a", "b"])])
def test_both_days_are_inclusive_in_the_time_zone(world, timezone, expected):
    world.settings(f"timezone: {timezone}")
    session = world.session()
    moments = {
        "a": "2026-10-31T21:00:00Z",
        "b": "2026-11-01T03:00:00+03:00",
        "c": "2026-11-02T23:59:59.999Z",
        "d": "2026-11-03T00:00:00.000Z",
    }
    for name, moment in moments.items():
        session.prompt("no", uuid=name, timestamp=moment)
    assert [candidate["id"] for candidate in world.document("--corrections", "--until", "2026-11-02")] == expected


def test_until_freezes_the_metrics_while_the_transcripts_grow(world):
    session = world.session()
    session.prompt("one")
    frozen = world.document("--until", "2026-11-02")
    session.jump_to("2026-11-03T10:00")
    session.typed_skill("role", "dev")
    append(session.path, "broken\n")
    assert world.document("--until", "2026-11-02") == frozen


def test_a_turn_is_one_message_id_with_each_fields_largest_value(world):
    session = world.session()
    for output in (5, 300, 20):
        session.reply("part", turn="one", context=1000, output=output)
    session.record("assistant", message={"id": "x", "model": "<synthetic>", "usage": {"output_tokens": 9}})
    metrics = world.metrics()
    assert (metrics["turns"], metrics["tokens"]) == (
        1,
        {"input": 4, "output": 300, "cache_read": 896, "cache_write": 100},
    )


def fork_of(world, original, name, first_line=0):
    fork = world.session(name, start="2026-11-03T10:00")
    lines = original.path.read_text().splitlines(keepends=True)[first_line:]
    append(fork.path, "".join(lines).replace(f'"sessionId": "{original.session}"', f'"sessionId": "{name}"'))
    return fork


def test_what_a_fork_copied_counts_once(world):
    original = world.session()
    original.typed_skill("role", "dev")
    original.prompt("no, like this")
    original.blocked("Bash", {"command": "cat src/a"}, "guard.sh", "BLOCKED")
    original.denied("Agent", {})
    original.refused_by_classifier("Bash", {}, "[X]")
    original.compaction()
    alone = world.metrics()
    fork_of(world, original, "fork")
    assert world.metrics() == alone | {"roles": {"dev": 2}}


def test_a_copied_first_turn_or_one_after_a_compaction_is_no_start_context(world):
    original = world.session("z-original")
    original.record("assistant", message={"id": "x", "model": "<synthetic>"})
    original.reply("cold", context=10_000)
    original.reply("warm", context=70_000)
    fork_of(world, original, "a-fork", first_line=2).reply("its own", context=80_000)
    compacted = world.session("compacted")
    compacted.compaction()
    compacted.reply("warm", context=90_000)
    resumed = world.session("resumed")
    resumed.reply("copied from a session that is gone", context=60_000, sessionId="gone")
    resumed.reply("its own", context=65_000)
    assert world.metrics()["start_context"] == {"median": 10_000, "min": 10_000, "max": 10_000}


def test_adjacent_periods_add_up_to_the_whole(world):
    chance = random.Random(3)
    for number in range(6):
        session = world.session(f"s{number}", start=f"2026-11-02T23:{chance.randrange(52, 60)}")
        for turn in range(15):
            session.prompt("go")
            for _ in range(chance.randrange(1, 4)):
                session.reply("part", turn=f"{number}-{turn}", output=chance.randrange(500))
    first, second, whole = world.metrics("--until", "2026-11-02"), world.metrics(since="2026-11-03"), world.metrics()
    assert 0 < first["turns"] < whole["turns"] == first["turns"] + second["turns"] == 90
    assert first["tokens"]["output"] + second["tokens"]["output"] == whole["tokens"]["output"]


def test_without_since_or_an_earlier_retro_the_period_starts_on_the_first_records_day(world):
    session = world.session(start="2026-09-03T10:00")
    session.prompt("one")
    edit(session.path, "{", '{"type": "mode"}\n{')
    world.session("later").prompt("two")
    world.session("theirs", start="2026-01-01T10:00", cwd="/p/repo-tools").prompt("three")
    assert world.document(since=None)["period"] == {"since": "2026-09-03", "until": None, "timezone": "UTC"}
