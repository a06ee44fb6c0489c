import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.world import NAME, SINCE, git, process, write

NOTHING = {"project": None, "since": None, "name": None}
PROGRAM = [sys.executable, "-m", "harness_retro"]


def repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    return folder


def project_of(harness):
    [metrics] = (harness / "docs" / "retro").glob("*.metrics.json")
    return json.loads(metrics.read_text())["project"]


@pytest.fixture
def here(world):
    """The harness is the project."""
    world.project = str(world.harness)
    world.session().prompt("one")
    return world.harness


@pytest.mark.parametrize("way", ["run", "doit"])
def test_a_subfolder_stands_for_its_repository(world, here, monkeypatch, way):
    (repository(here) / "deep").mkdir()
    monkeypatch.chdir(here / "deep")
    result = (world.cli("run") if way == "run" else world.doit("retro", **NOTHING)).ok()
    assert result.err == f"Project {here}: the repository you are in.\n"
    assert project_of(here) == str(here)


def test_a_worktree_stands_for_its_main_checkout_and_gets_the_draft(world, here, monkeypatch):
    git(repository(here), "worktree", "add", str(world.root / "elsewhere"))
    monkeypatch.chdir(world.root / "elsewhere")
    world.cli("run").ok()
    assert (project_of(world.root / "elsewhere"), world.retros.exists()) == (str(here), False)


def test_a_folder_that_is_no_repository_and_every_kind_of_doit_target(world, here):
    assert "the folder you are in" in world.doit("slice", **NOTHING).ok().err
    world.doit(f"docs/retro/{NAME}.md", **NOTHING).ok()
    assert project_of(here) == str(here)


def test_the_other_commands_take_the_same_default(world, here):
    world.blocks(1, session=world.session("s2"))
    assert json.loads(world.cli("metrics").ok().out)["project"] == str(here)
    assert "1 case in 1 session" in world.cli("search", "--prompts").ok().out
    assert f"Project {here}" in world.cli("leftovers").ok().err
    assert os.listdir(here) == []
    world.cli("hooks", "export", "--since", SINCE).ok()
    assert (world.fixtures / f"hook-blocks-{SINCE}.jsonl").exists()


def test_a_lone_word_of_search_is_still_the_project_and_the_message_says_how_to_search_for_it(world, here):
    result = world.cli("search", "one")
    assert result.code == 1
    assert "1 case" in world.cli(*shlex.split(result.err.split("first: harness-retro ")[1])).ok().out


def test_a_setting_wins_and_needs_no_explanation(world, here):
    world.session("other", cwd="/p/repo").prompt("one")
    world.settings("project: /p/repo")
    assert (world.cli("run").ok().err, project_of(here)) == ("", "/p/repo")


class TestAfterARunOfAnotherProject:
    @pytest.fixture(autouse=True)
    def last(self, world, here):
        repository(here)
        for name, cwd in (("a", "/p/repo"), ("b", "/q/clone")):
            world.session(name, cwd=cwd).prompt("one")
        world.cli("run", "/p/repo", "--also", "/q/clone", "--lang", "ru", "--name", NAME).ok()

    def test_a_bare_run_goes_on_with_it_though_the_harness_has_sessions(self, world):
        for result in (world.cli("run").ok(), world.doit("retro", **NOTHING).ok()):
            assert result.err.startswith("Project /p/repo: that of this harness's last run")
            assert "--also /q/clone --lang ru" in result.err
            assert result.out.startswith(f"Retro {NAME} of /p/repo")
            assert (world.kept()["sources"]["sessions"], "## Находки" in world.draft.read_text()) == (2, True)

    def test_a_named_project_takes_nothing_from_it(self, world, here):
        assert json.loads(world.cli("metrics", "/p/repo", "--since", SINCE).ok().out)["sources"]["sessions"] == 1
        assert f" of {here}: " in world.cli("run", ".").ok().out

    def test_a_mistyped_project_does_not_become_the_last(self, world):
        assert world.cli("run", "/p/rpeo", "--since", SINCE).code == 1
        assert " of /p/repo: " in world.cli("run").ok().out

    def test_outside_the_harness_a_repository_with_sessions_is_meant(self, world, here, monkeypatch):
        monkeypatch.chdir(other := repository(world.root / "other"))
        assert " of /p/repo: " in world.cli("run", "--harness", here).ok().out
        world.session("c", cwd=str(other)).prompt("one")
        assert f" of {other}: " in world.cli("run", "--harness", here).ok().out


class TestWithNoSessions:
    @pytest.fixture
    def others(self, world):
        world.session("a", "2026-11-03T10:00", "/p/short").prompt("one")
        world.session("b", "2026-11-04T10:00", "/p/short/.claude/worktrees/x").prompt("one")
        long = world.session("c", "2026-11-01T10:00", "/p/it's long")
        long.prompt("one")
        long.jump_to("2026-11-06T10:00")
        long.prompt("resumed")

    @pytest.mark.usefixtures("others")
    @pytest.mark.parametrize("way", ["run", "doit"])
    def test_the_projects_are_listed_with_a_command_that_works(self, world, way):
        doit = world.doit_command("retro", project=None, name=None)
        result = process([*PROGRAM, "run", "--since", SINCE] if way == "run" else doit)
        assert (result.code, os.listdir(world.harness)) == (1, [])
        assert f"-harness) since {SINCE}" in result.err
        assert "         1  2026-11-06  /p/it's long\n         2  2026-11-04  /p/short\n" in result.err
        assert "holds nothing" in world.cli("archive", "--status").ok().out
        process(["sh", "-c", result.err.splitlines()[-1]]).ok()
        assert project_of(world.harness) == "/p/it's long"

    def test_the_list_is_bounded_and_has_what_only_the_store_has_but_nothing_forgotten(self, world):
        for day in range(10, 23):
            world.session(f"s{day}", f"2026-11-{day}T10:00", f"/p/on-{day}").prompt("one")
        world.cli("archive").ok()
        world.cli("archive", "--forget", "/p/on-22").ok()
        shutil.rmtree(world.claude / "projects" / "-p-on-21")
        said = world.cli("run").err
        assert [day for day in range(10, 23) if f"/p/on-{day}\n" in said] == list(range(12, 22))
        assert "2 older ones" in said

    def test_no_transcripts_at_all_says_where_it_looked(self, world):
        for result in (world.cli("run"), world.doit("retro", **NOTHING), world.doit("discover", **NOTHING)):
            assert (result.code, os.listdir(world.harness)) == (1, [])
            assert f"in {world.claude / 'projects'}." in result.err

    @pytest.mark.parametrize("period", [["--since", "2026-12-01"], ["--since", "2026-01-01", "--until", "2026-01-31"]])
    def test_an_empty_period_leaves_nothing_either(self, world, here, period):
        result = world.cli("run", *period)
        assert (result.code, "began between 2026-11-02" in result.err, os.listdir(here)) == (1, True, [])

    @pytest.mark.usefixtures("others")
    def test_a_session_counts_that_began_before_the_period_or_is_only_in_the_store(self, world):
        assert "1 session" in world.cli("run", "/p/it's long", "--since", "2026-11-05").ok().line("slice")
        world.cli("archive").ok()
        shutil.rmtree(world.claude / "projects")
        assert "2 from the store alone" in world.cli("run", "/p/short").ok().line("slice")

    def test_a_step_that_needs_none_still_runs(self, world):
        assert world.cli("run", "--step", "leftovers", "--since", SINCE).ok().ran == ["leftovers"]


def test_the_home_folder_is_no_project_unless_it_is_named_even_if_it_is_in_git(world, monkeypatch):
    home = repository(Path.home().resolve())
    world.session(cwd=str(write(home / "notes" / "a.md", "").parent)).prompt("one")
    monkeypatch.chdir(home)
    result = world.cli("run")
    assert (result.code, "holds all your projects" in result.err, (home / ".retro").exists()) == (1, True, False)
    world.cli("metrics", home).ok()
    monkeypatch.chdir(home / "notes")
    assert json.loads(world.cli("metrics").ok().out)["project"] == str(home / "notes")
