import os
import resource
from functools import partial

import pytest

from tests.support.world import ALLOW, STEPS, append, git, process

NOTHING = {"project": None, "since": None, "name": None}


@pytest.fixture
def done(world):
    world.blocks(1)
    world.label(ALLOW)
    world.doit("retro").ok()


def test_list_info_forget_and_clean_need_no_project_and_write_nothing(world):
    listed = world.doit("list", **NOTHING).ok().out
    assert sorted(line.split()[0] for line in listed.splitlines()) == sorted([*STEPS, "retro", "demo"])
    assert "Count the metrics" in world.doit("info", "metrics", **NOTHING).out
    world.doit("forget", **NOTHING).ok()
    world.doit("clean", **NOTHING).ok()
    assert os.listdir(world.harness) == []


@pytest.mark.parametrize(
    ("target", "ran"),
    [
        ("discover", ["discover"]),
        ("corrections", ["discover", "slice", "checks", "check_counts", "metrics", "corrections"]),
        ("corpus_build", ["discover", "slice", "sessions_check", "hook_export", "labels_check", "corpus_build"]),
        ("report", STEPS),
    ],
)
def test_each_step_is_a_target_that_runs_only_what_it_needs(world, target, ran):
    world.session().prompt("one")
    assert sorted(world.doit(target).ok().ran) == sorted(ran)


@pytest.mark.usefixtures("done")
def test_info_says_why_a_step_would_run(world):
    assert "up-to-date" in world.doit("info", "draft").ok().out
    assert "parameter lang changed" in world.doit("info", "draft", lang="ru").out


@pytest.mark.usefixtures("done")
def test_forget_one_step_or_all_of_the_last_run(world):
    world.doit("forget", "metrics").ok()
    assert world.doit("retro").ok().reran == ["metrics"]
    world.doit("forget", **NOTHING).ok()
    assert world.doit("retro").ok().ran == STEPS


@pytest.mark.usefixtures("done")
@pytest.mark.parametrize("arguments", [[], ["retro"], ["--clean-all"]])
def test_clean_removes_the_working_files_and_never_a_kept_one(world, arguments):
    append(world.draft, "My own words.\n")
    kept = world.kept_files()
    assert "events.jsonl" in world.doit("clean", "--dry-run", *arguments).ok().out
    assert (world.work / "events.jsonl").exists()
    world.doit("clean", *arguments, **NOTHING).ok()
    assert os.listdir(world.work) == ["doit.sqlite3"]
    assert world.kept_files() == kept
    world.doit("retro").ok()
    assert world.draft.read_text().endswith("My own words.\n")


def test_parallel_runs_keep_the_exit_code_and_the_state(world):
    world.blocks(1)
    assert world.doit("-n", "2", "retro").code == 4
    world.label(ALLOW)
    world.doit("-n", "2", "retro").ok()
    assert world.doit("retro").ok().reran == []


def test_the_harness_is_the_repository_the_command_starts_in_and_its_work_folder_ignores_itself(world, monkeypatch):
    world.session().prompt("one")
    git(world.harness, "init")
    (world.harness / "deep").mkdir()
    monkeypatch.chdir(world.harness / "deep")
    world.doit("retro", claude_dir=os.path.relpath(world.claude)).ok()
    assert git(world.harness, "status", "--porcelain") == "?? docs/\n"
    assert (world.harness / ".retro").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"project": ""}, ["'project' is empty"]),
        ({"sinse": "2026-11-01"}, ["'sinse'", "did you mean 'since'"]),
        ({"since": "11/01/2026"}, ["'since'", "11/01/2026", "YYYY-MM-DD"]),
        ({"until": "2026-02-30"}, ["'until'", "real date"]),
        ({"until": "2026-10-31"}, ["since 2026-11-01", "after until 2026-10-31"]),
        ({"name": "2026-11-01/../x"}, ["'name'", "2026-11-01-api"]),
        ({"lang": "de"}, ["'lang'", "en or ru"]),
        ({"timezone": "Mars/Base"}, ["'timezone'", "Europe/Berlin"]),
        ({"harness": __file__}, ["'harness'", "is a file"]),
    ],
)
def test_a_bad_parameter_is_exit_code_3_and_one_sentence(world, variables, words):
    world.session().prompt("one")
    world.doit("retro", **variables).refused(*words)
    assert not world.retros.exists()


@pytest.mark.usefixtures("done")
def test_an_ignored_step_is_skipped_until_it_is_forgotten(world):
    process(["ignore" if word == "run" else word for word in world.doit_command("leftovers")]).ok()
    assert "!! leftovers" in world.doit("leftovers").ok().out
    world.doit("forget", "leftovers").ok()
    assert world.doit("leftovers").ok().ran == ["leftovers"]


@pytest.mark.usefixtures("done")
def test_state_that_cannot_be_saved_fails_a_command_but_does_not_hide_a_failed_step(world):
    def on_a_full_disk(*arguments):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
        return process(world.doit_command(*arguments), preexec_fn=limit)

    on_a_full_disk("forget").refused("doit.sqlite3", "free space")
    (world.work / "sessions.json").unlink()
    on_a_full_disk("-s", "slice").refused("run the step 'discover' first")
