"""Which retro a run works on, and its period, when the command does not say."""

import json

import pytest

from tests.support.world import NAME, SINCE, git, write

TODAY = "2026-11-20"


@pytest.fixture(autouse=True)
def _sessions(world, monkeypatch):
    monkeypatch.setattr("harness_retro.engine.retro_name.today", lambda _timezone: TODAY)
    for day in ("10-10", "10-11", "11-02", "11-09"):
        world.session(day, start=f"2026-{day}T10:00").prompt(day)


def chosen(world, since=None):
    """The name and first day that the run says it chose."""
    words = world.run(since=since, name=None).ok().out.split()
    return words[1], words[words.index("Period") + 2]


def test_the_default_period_starts_at_the_last_retros_date(world):
    for name in ("2026-09-01.md", "2026-10-11.md", "README.md"):
        write(world.retros / name, "# Retro\n")
    out = world.retros / "2026-11-20.metrics.json"
    world.cli("metrics", world.project, "--out", out).ok()
    document = json.loads(out.read_text())
    assert (document["period"]["since"], document["metrics"]["prompts"]) == ("2026-10-11", 3)
    out.unlink()
    assert chosen(world) == (TODAY, "2026-10-11")


def test_the_current_retros_draft_does_not_move_the_period(world):
    out = world.retros / f"{NAME}.metrics.json"
    world.cli("metrics", world.project, "--since", "2026-10-11", "--until", "2026-11-05", "--out", out).ok()
    write(world.draft, "# Retro\n")
    world.cli("metrics", world.project, "--out", out).ok()
    assert world.kept()["period"] == {"since": "2026-10-11", "until": "2026-11-05", "timezone": "UTC"}
    world.run(since=None).ok()
    assert world.kept()["period"] == {"since": "2026-10-11", "until": "2026-11-05", "timezone": "UTC"}


def test_outside_git_a_finished_retro_is_followed_by_todays(world):
    world.run().ok()
    assert chosen(world) == (TODAY, NAME)
    assert chosen(world) == (TODAY, NAME)


def test_a_retro_goes_on_until_it_is_on_the_default_branch(world):
    origin = world.root / "origin.git"
    git(world.root, "init", "--bare", "-b", "trunk", str(origin))
    git(world.harness, "init", "-b", "trunk")
    git(world.harness, "commit", "--allow-empty", "-m", "first")
    git(world.harness, "remote", "add", "origin", str(origin))
    git(world.harness, "push", "origin", "trunk")
    git(world.harness, "remote", "set-head", "origin", "trunk")
    git(world.harness, "switch", "-c", "retro")
    world.run().ok()
    assert chosen(world) == (NAME, SINCE)
    git(world.harness, "add", ".")
    git(world.harness, "commit", "-m", "retro")
    assert chosen(world) == chosen(world, since=SINCE) == (NAME, SINCE)
    git(world.harness, "push", "origin", "retro:trunk")
    assert chosen(world) == (TODAY, NAME)


def test_another_since_starts_a_new_retro(world):
    git(world.harness, "init")
    world.run().ok()
    assert chosen(world, since="2026-11-09") == (TODAY, "2026-11-09")


def test_another_projects_retro_is_not_compared_with_overwritten_or_used_for_the_period(world):
    world.project = "/p/other"
    world.session("theirs").prompt("theirs")
    world.run().ok()
    world.run(name=TODAY).ok()
    theirs = world.kept_files()

    world.project = "/p/repo"
    world.run().refused(f"{NAME}.metrics.json", "/p/other", f"{NAME}-repo")
    world.cli("metrics", world.project, "--out", world.retros / f"{NAME}.metrics.json").refused("/p/other")
    assert chosen(world) == chosen(world) == (f"{TODAY}-repo", "2026-10-10")
    assert "| Owner's prompts | 4 | — | — |" in (world.retros / f"{TODAY}-repo.md").read_text()
    assert theirs.items() <= world.kept_files().items()


def test_project_id_names_a_project_across_machines(world):
    world.settings("project_id: shop")
    world.run().ok()
    world.project = "C:\\work\\shop"
    world.session("laptop", start="2026-11-10T10:00").prompt("one")
    assert chosen(world) == (TODAY, NAME)
    assert "| Owner's prompts | 1 | 2 | -1 |" in (world.retros / f"{TODAY}.md").read_text()


@pytest.mark.parametrize(("content", "word"), [("{", "not valid JSON"), ('{"schema": 2}', "version 2")])
def test_a_broken_or_newer_earlier_retro_is_named_before_anything_is_written(world, content, word):
    path = write(world.retros / "2026-10-11.metrics.json", content)
    world.run().refused(path, word)
    assert list(world.kept_files()) == [path]


def test_this_retros_file_of_a_newer_version_is_never_overwritten(world):
    world.run().ok()
    path = write(world.retros / f"{NAME}.metrics.json", '{"schema": 2}')
    world.run().refused(path, "version 2")
    assert path.read_text() == '{"schema": 2}'


def test_the_saved_period_keeps_its_time_zone_and_a_change_of_period_is_said(world):
    world.doit("retro", timezone="Europe/Moscow", until="2026-11-05", project_id="shop").ok()
    kept = world.kept()
    world.run(since=None).ok()
    assert world.kept() == kept
    assert "as given; it was from 2026-11-01 to 2026-11-05 (Europe/Moscow)" in world.run().ok().out


def test_todays_merged_retro_is_not_replaced_by_another_period(world):
    git(world.harness, "init")
    assert chosen(world, since=SINCE) == (TODAY, SINCE)
    git(world.harness, "add", ".")
    git(world.harness, "commit", "-m", "retro")
    assert chosen(world, since="2026-10-01") == (f"{TODAY}-repo", "2026-10-01")
    assert git(world.harness, "diff") == ""


def test_metrics_says_where_an_empty_default_period_came_from(world):
    write(world.retros / f"{TODAY}.md", "# Retro\n")
    result = world.cli("metrics", world.project)
    assert result.code == 1
    assert f"from the last retro, {TODAY}.md" in result.err
