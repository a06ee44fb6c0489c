"""A run names the days that lie between the last retro and its own period."""

import re

import pytest

from tests.support.world import NAME, write


@pytest.fixture(autouse=True)
def _sessions(world):
    for day in ("10-02", "10-07", "10-15", "11-02"):
        world.session(day, start=f"2026-{day}T10:00").prompt(day)


def uncovered(world, since=None):
    found = re.search(
        r"^No retro has measured (.*); to cover", world.run("--step", "slice", since=since).ok().out, re.M
    )
    return found and re.findall(r"\d\d-\d\d\b(?!-)", found[1])


def test_the_days_after_an_earlier_until_are_named_with_a_command_that_covers_them(world):
    world.run("--until", "2026-10-05", since="2026-10-01", name="2026-10-10").ok()
    line = world.run("--until", "2026-11-05", since=None).ok().out.splitlines()[2]
    assert "from 2026-10-06 to 2026-10-09" in line
    assert world.kept()["period"]["since"] == "2026-10-10"
    assert uncovered(world) == ["10-06", "10-09"]

    assert "No retro" not in world.run(*line.partition("run with ")[2].split(), since=None, name=None).ok().out
    assert world.kept(NAME)["period"] == {"since": "2026-10-06", "until": "2026-11-05", "timezone": "UTC"}
    assert world.kept()["sources"]["sessions"] == 3


@pytest.mark.parametrize(("until", "days"), [("2026-10-08", ["10-09"]), ("2026-10-09", None), ("2026-10-20", None)])
def test_one_day_is_enough_and_periods_that_touch_leave_none(world, until, days):
    world.run("--until", until, since="2026-10-01", name="2026-10-10").ok()
    assert uncovered(world) == days


@pytest.mark.parametrize(("last_record", "first"), [("10-07", "10-11"), ("10-15", "10-16")])
def test_a_dated_note_measures_nothing_and_an_open_period_reaches_its_date_or_its_last_record(
    world, last_record, first
):
    period, sources = {"since": "2026-10-01"}, {"last_record": f"2026-{last_record}T10:00:00Z"}
    write(world.retros / "2026-10-10.metrics.json", {"period": period, "sources": sources, "metrics": {}})
    write(world.retros / "2026-10-10.md", "# Retro\n")
    assert uncovered(world) is None
    assert uncovered(world, since="2026-10-20") == [first, "10-19"]
    write(world.retros / "2026-10-25-thoughts.md", "Some thoughts.\n")
    assert uncovered(world) == [first, "10-24"]


def test_a_note_before_any_retro_leaves_out_the_days_from_the_first_record(world):
    assert uncovered(world, since="2026-10-10") is None
    write(world.retros / "2026-10-10.md", "Some thoughts.\n")
    assert uncovered(world) == ["10-02", "10-09"]


def test_only_this_projects_retros_cover_a_day(world):
    world.run("--until", "2026-10-05", since="2026-10-01", name="2026-10-10").ok()
    filling = {"period": {"since": "2026-10-06", "until": "2026-10-09"}, "metrics": {}}
    write(world.retros / "2026-10-09.metrics.json", filling | {"project": "/p/other"})
    assert uncovered(world) == ["10-06", "10-09"]
    write(world.retros / "2026-10-09.metrics.json", filling | {"project": world.project})
    assert uncovered(world) is None
