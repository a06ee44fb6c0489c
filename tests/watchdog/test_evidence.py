from datetime import UTC, datetime

import pytest

from harness_retro.core.period import Period
from harness_retro.core.project import Project
from harness_retro.watchdog.evidence import Evidence, Stall, evidence_of

HOUR = 3600


@pytest.fixture
def evidence(dog):
    dog.now = datetime(2026, 11, 2, 22, tzinfo=UTC).timestamp()

    def of(since="2026-11-01", until=None, zone="UTC", project=dog.folder):
        return evidence_of(dog.places.home, Project(str(project)), Period(since, until, zone))

    return of


def test_none_where_the_watchdog_never_ran_and_zero_where_it_saw_nothing(dog, evidence):
    dog.beat("s", "Stop")
    assert (evidence(), dog.places.database.exists()) == (None, False)
    dog.tick()
    assert evidence() == evidence("2026-11-03", zone="Asia/Kathmandu") == Evidence([], 0, 0, 0)
    assert evidence(until="2026-11-01") is evidence("2026-11-03") is None


def test_the_projects_stalls_redelegations_and_escalations_outlast_pruning(dog, evidence):
    dog.fail("a")
    dog.fail("elsewhere", "billing_error", cwd="/p/other")
    dog.ticks(1)
    dog.fail("a", "authentication_failed")
    dog.ticks(5)
    stalls = [
        Stall("a", "2026-11-02T22:00:00.002Z", "the API was overloaded (overloaded)"),
        Stall("a", "2026-11-02T22:02:00.006Z", "the sign-in failed (authentication_failed)"),
    ]
    assert evidence() == Evidence(stalls, 1, 1, 0)
    dog.wait(400 * 86400)
    dog.ticks(3)
    assert (dog.states(), dog.actions("a")) == ({}, ["redelegation", "escalation"])
    assert evidence(until="2026-11-02") == Evidence(stalls, 1, 1, 0)
    assert evidence("2026-11-03") == Evidence([], 0, 0, 0)


def test_time_lost_to_a_limit_counts_once_and_within_the_period(dog, evidence):
    dog.hit_limit("a", 3 * HOUR)
    dog.ticks(5)
    before = evidence()
    dog.ticks(5)
    assert evidence() == before
    dog.hit_limit("b", 3 * HOUR - 1200)
    dog.beat("held", "PreToolUse", cwd=str(dog.folder / "sub"))
    (dog.folder / "sub").mkdir()
    dog.ticks(85)
    periods = [evidence(), evidence(until="2026-11-02"), evidence("2026-11-03"), evidence(project=dog.folder / "sub")]
    assert [it.seconds_lost_to_limits for it in periods] == [3 * HOUR, 2 * HOUR, HOUR, 3 * HOUR - 1320]


@pytest.mark.parametrize("how", ["goes on", "leaves", "reset"])
def test_a_wait_that_ends_early_counts_until_then(dog, evidence, how):
    dog.hit_limit("s", 3 * HOUR, pid=(pid := dog.process().pid))
    dog.ticks(5)
    if how == "reset":
        dog.cli("reset", "--limit").ok()
    else:
        dog.beat("s", "UserPromptSubmit" if how == "goes on" else "SessionEnd", reason="logout", pid=pid)
    dog.ticks(3)
    assert evidence().seconds_lost_to_limits == 600


def test_a_limit_that_is_lifted_before_a_cycle_has_seen_it_counts_until_then(dog, evidence):
    dog.hit_limit("s", 3 * HOUR)
    dog.wait(60)
    dog.cli("reset", "--limit").ok()
    assert (dog.ticks(1), evidence().seconds_lost_to_limits) == (["s"], 60)


def test_the_retro_counts_what_the_watchdog_saw_and_repeated_stalls_make_a_finding(world, dog, evidence):
    world.project = str(dog.folder)
    world.session().prompt("go")
    assert set(world.metrics()["watchdog"].values()) == {None}
    dog.fail("a")
    dog.ticks(1)
    dog.fail("a", "authentication_failed")
    dog.ticks(5)
    world.run().ok()
    assert (list(world.kept()["metrics"]["watchdog"].values()), world.kept()["findings"]) == ([2, 1, 1, 0], [])
    dog.fail("b")
    dog.ticks(1)
    assert "RT-1 Sessions keep stalling" in world.run().ok().out
    assert "session `b`\n  > the API was overloaded (overloaded)" in world.draft.read_text()


def test_a_damaged_history_does_not_stop_a_retro(world, dog):
    world.session().prompt("go")
    dog.tick()
    dog.places.database.write_bytes(b"no database" * 1000)
    assert "the watchdog's figures are left out" in world.run().ok().err
    assert world.kept()["metrics"]["watchdog"]["stalls"] is None
