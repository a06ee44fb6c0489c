"""One project in many folders."""

import json
import shutil

import pytest

from tests.support.world import ALLOW, NAME, git, section

FOLDERS = ["/p/repo", "/q/clone", "/w/repo-a", "/w/repo-b/sub", "/w/other", "/w/deep/er/repo-c", "C:\\Mate\\repo"]


@pytest.fixture
def scattered(world):
    """The number of prompts tells which folders were counted."""
    for place, folder in enumerate(FOLDERS):
        session = world.session(f"s{place}", cwd=folder)
        for _ in range(2**place):
            session.prompt("go")


def counted_in(metrics):
    return [folder for place, folder in enumerate(FOLDERS[1:], start=1) if metrics["prompts"] & 2**place]


@pytest.mark.parametrize(
    ("also", "folders"),
    [
        ([], []),
        (["/q/clone/"], ["/q/clone"]),
        (["/q/clone", "/w/repo-*"], ["/q/clone", "/w/repo-a", "/w/repo-b/sub"]),
        (["/w/**/repo-[bc]"], ["/w/repo-b/sub", "/w/deep/er/repo-c"]),
        (["/*/clone,c:/mate/*"], ["/q/clone", "C:\\Mate\\repo"]),
        (["/w/repo"], []),
    ],
)
def test_also_adds_the_folders_that_it_names_from_the_disk_and_from_the_store(world, scattered, also, folders):
    flags = [part for folder in also for part in ("--also", folder)]
    assert counted_in(world.metrics(*flags)) == folders
    shutil.rmtree(world.claude)
    assert counted_in(world.metrics(*flags)) == folders


def test_it_is_a_doit_variable_and_a_setting_and_a_change_of_it_is_seen(world, scattered):
    world.doit("retro", also="/q/clone").ok()
    assert counted_in(world.kept()["metrics"]) == ["/q/clone"]
    assert "up-to-date" in world.doit("info", "slice", project=None, since=None, name=None).out
    for setting, folders in (("[/w/repo-a, /w/other]", ["/w/repo-a", "/w/other"]), ("/q/*", ["/q/clone"]), ("[]", [])):
        world.settings(f"also: {setting}")
        # Each leaves out a folder that the run before it counted.
        assert world.run().code == 3
        (world.retros / f"{NAME}.metrics.json").unlink()
        world.run().ok()
        assert counted_in(world.kept()["metrics"]) == folders


def test_a_folder_that_holds_no_session_is_named(world, scattered):
    assert "began in /q/typo, which" in world.cli("metrics", world.project, "--also", "/q/clone,/q/typo").ok().err


def test_a_clone_has_code_and_a_root_of_its_own(world):
    world.local_project(code_paths="lib/")
    session = world.session(cwd="/q/clone/lib")
    session.call("Read", {"file_path": "/q/clone/lib/a.py"})
    world.blocks(1, session=session)
    assert world.run("--also", "/q/*").code == 4
    world.label(ALLOW)
    world.run("--also", "/q/*").ok()
    assert world.kept()["metrics"]["codegraph"]["code_reads"] == 1
    assert json.loads((world.fixtures / "hook-corpus.jsonl").read_text())["root"] == "/q/clone"


def test_the_run_names_the_folders_that_look_like_the_project_by_their_names(world):
    alike = ["/w/worktrees/repo/a", "/w/worktrees/repo/b/c", "/p/repo3"]
    for number, folder in enumerate(["/p/repo", *alike, "/p/repo-tools", "/p/repository", "/p"]):
        world.session(f"s{number}", cwd=folder).prompt("go")
    world.session("mate", cwd="/p/repo3").prompt("go", teamName="red", agentName="tester")
    world.cli("archive").ok()
    world.session("s1", cwd=alike[0]).path.unlink()
    hint = "3 sessions in other folders that look like this repository"
    assert f"{hint}; to count them, add --also /w/worktrees/repo --also /p/repo3\n" in world.run().ok().err
    assert f"{hint}:** `/w/worktrees/repo`, `/p/repo3`" in section(world.draft.read_text(), "What was not measured")
    assert world.run("--also", "/w/worktrees/repo", "--also", "/p/repo3").ok().err == ""
    assert (world.kept()["sources"]["sessions"], "other folders" in world.draft.read_text()) == (4, False)


def test_git_decides_where_the_folders_are_on_this_machine(world):
    main, root = world.local_project(), world.root
    git(main, "init")
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "remote", "add", "origin", "git@example.com:me/thing.git")
    git(main, "worktree", "add", str(root / "linked"))
    git(root, "clone", str(main), "copied")
    for name, remote in (("cloned", "https://example.com/me/thing"), ("theirs/repo", "https://example.com/you/repo")):
        git(root, "init", name)
        git(root / name, "remote", "add", "origin", remote)
    for number, name in enumerate(("repo", "linked", "copied", "cloned", "theirs/repo")):
        world.session(f"s{number}", cwd=str(root / name)).prompt("go")
    flags = " ".join(f"--also {root / name}" for name in ("cloned", "copied", "linked"))
    assert world.cli("metrics", world.project).ok().err.endswith(f"add {flags}\n")


def test_a_folder_that_the_owner_named_is_searched_by_where_its_sessions_began(world):
    world.session("ours", folder="work").prompt("one")
    world.session("theirs", cwd="/p/other", folder="work").prompt("two")
    assert world.metrics()["prompts"] == 1
    shutil.rmtree(world.claude)
    assert world.metrics()["prompts"] == 1
