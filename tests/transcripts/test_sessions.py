"""Which files are the project's sessions."""

import os
import shutil

import pytest

from harness_retro.transcripts.claude.folders import slug
from tests.support.world import git, write


def test_sessions_in_the_projects_worktrees_are_included(world):
    world.session("a").prompt("one")
    world.session("b", cwd="/p/repo/.claude/worktrees/x").prompt("two")
    world.session("c", cwd="/p/repo.wt/y").prompt("three")
    sources = world.document()["sources"]
    assert sources["sessions"] == 3
    assert [os.path.basename(path) for path in sources["dirs"]] == [
        "-p-repo",
        "-p-repo--claude-worktrees-x",
        "-p-repo-wt-y",
    ]


def test_another_project_with_the_same_prefix_is_left_out(world):
    world.session("ours").prompt("one")
    theirs = world.session("theirs", cwd="/p/repo-tools")
    theirs.subagent("a").reply("its subagent")
    theirs.prompt("two")
    theirs.cwd = "/p/repo"
    theirs.prompt("only the first folder counts")
    document = world.document()
    assert (document["sources"]["sessions"], document["metrics"]["prompts"], document["metrics"]["turns"]) == (1, 1, 0)


def test_a_subagents_calls_reads_and_blocks_count_but_the_message_to_it_is_no_prompt(world):
    session = world.session()
    session.prompt("implement it")
    helper = session.subagent("a1")
    helper.prompt("нет, do it this way")
    helper.call("Skill", {"skill": "role", "args": "implementer"})
    helper.call("mcp__codegraph__codegraph_explore", {"query": "x"})
    helper.call("Read", {"file_path": "/p/repo/src/a.py"})
    helper.blocked("Write", {"file_path": "/p/repo/src/a.py"}, "require-plan.sh", "BLOCKED: no plan")
    helper.denied("Bash", {"command": "rm -r x"})
    metrics = world.metrics()
    assert metrics["codegraph"] == {"init": 0, "explore": 1, "code_reads": 1, "explore_share": 0.5}
    assert (metrics["hook_blocks"]["total"], metrics["owner_denials"], metrics["turns"]) == (1, 1, 5)
    assert (metrics["prompts"], metrics["interruptions"], metrics["corrections"]["candidates"]) == (1, 0, 0)
    assert (metrics["roles"], metrics["start_context"]["median"]) == ({"none": 1}, None)


def test_every_form_of_subagent_record_belongs_to_its_session_and_counts_once(world):
    session = world.session()
    session.prompt("go")
    session.prompt("inline task", isSidechain=True)
    session.reply("inline", isSidechain=True)
    session.subagent("nested").reply("nested", turn="also-in-progress")
    for turn in ("also-in-progress", "only-in-progress"):
        message = {"type": "assistant", "message": {"id": turn, "content": [], "usage": {"output_tokens": 1}}}
        session.record("progress", data={"type": "agent_progress", "message": message})
    flat = world.session("agent-flat")
    flat.reply("beside the sessions", sessionId="s1", cwd="/elsewhere")
    for name in ("agent-w", "journal"):
        world.session(f"s1/subagents/workflows/wf_1/{name}").reply("in a workflow")
    world.session("s1/tool-results/output").reply("no transcript")
    document = world.document()
    assert (document["sources"]["sessions"], document["metrics"]["prompts"], document["metrics"]["turns"]) == (1, 1, 5)


def test_a_subagent_whose_session_is_gone_goes_by_its_own_folder_and_adds_no_session(world):
    world.session().prompt("go")
    world.session("gone").subagent("a").reply("ours")
    world.session("gone-too", cwd="/p/repo-tools").subagent("b").reply("theirs")
    document = world.document()
    assert (document["sources"]["sessions"], document["metrics"]["turns"]) == (1, 1)


def test_several_claude_dirs_are_read_and_a_copied_session_counts_once(world):
    world.session().prompt("one")
    shutil.copytree(world.claude, world.root / "laptop")
    world.claude = world.root / "laptop"
    world.session("s2").prompt("two")
    document = world.document("--claude-dir", f"{os.environ['CLAUDE_CONFIG_DIR']}, {world.claude}")
    assert (document["sources"]["sessions"], document["metrics"]["prompts"]) == (2, 2)


def test_without_claude_config_dir_the_transcripts_are_under_the_home_folder(world, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    world.claude = world.claude.parent / ".claude"
    world.session().prompt("one")
    assert world.metrics()["prompts"] == 1


def test_a_slug_has_a_dash_for_each_utf16_unit():
    assert slug("C:\\Users\\админ\\a😀b") == "C--Users-------a--b"


def test_a_long_slug_matches_on_its_first_200_characters(world):
    world.project = "/p/" + "long/" * 50 + "repo"
    session = world.session(folder=slug(world.project)[:200] + "-1x2y3z")
    session.prompt("one")
    write(session.path.parent / "memory" / "MEMORY.md", "12345")
    metrics = world.metrics()
    assert (metrics["prompts"], metrics["memory"]["index_bytes"]) == (1, 5)


@pytest.mark.parametrize("typed", ["D:\\Work\\app", "d:/work/app/", "D:\\Work\\app\\.claude\\worktrees\\x"])
def test_a_windows_project_in_any_spelling(world, typed):
    world.session("a", cwd="D:\\Work\\app").prompt("one")
    world.session("b", cwd="d:\\Work\\app\\.claude\\worktrees\\x").prompt("two")
    world.session("c", cwd="D:\\Work\\app2").prompt("another project")
    world.project = typed
    assert world.metrics()["prompts"] == 2


def test_a_local_project_by_tilde_dots_link_or_linked_worktree(world, monkeypatch):
    folder = world.local_project()
    world.session().prompt("one")
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "first")
    git(folder, "worktree", "add", str(world.root / "elsewhere"))
    (world.root / "link").symlink_to(folder)
    monkeypatch.setenv("HOME", str(world.root))
    for world.project in ("~/repo/", "../harness/../repo", "../link", "../elsewhere"):
        document = world.document()
        assert (document["project"], document["metrics"]["prompts"]) == (str(folder), 1)


def test_no_transcripts_is_exit_code_1_with_the_slug_the_period_and_the_nearest_projects(world):
    for number, cwd in enumerate(("/q/zebra", "/x/unrelated-thing", "/y/other-thing", "/p/repos")):
        world.session(f"s{number}", cwd=cwd).prompt("one")
    for result in (world.cli("metrics", "/p/repo", "--since", "2026-11-01"), world.run(), world.doit("retro")):
        assert result.code == 1
        assert "slug -p-repo" in result.err
        assert "since 2026-11-01" in result.err
        assert result.err.split("have sessions:\n")[1].split()[0] == "/p/repos"
    assert not world.retros.exists()


def test_no_sessions_in_the_period_says_when_there_were_some(world):
    world.session(start="2026-10-01T10:00").prompt("one")
    result = world.run()
    assert result.code == 1
    assert "began between 2026-10-01 and 2026-10-01" in result.err


def test_no_transcripts_and_no_period_points_to_claude_dir(world):
    result = world.run(since=None)
    assert result.code == 1
    assert "slug -p-repo" in result.err
    assert "point claude_dir at" in result.err


def test_a_file_with_no_record_goes_by_its_folder(world):
    world.session().prompt("one")
    for folder in ("-p-repo", "-p-repo--claude-worktrees-x", "-p-repo-tools"):
        write(world.claude / "projects" / folder / "garbage.jsonl", "garbage\n")
    sources = world.document()["sources"]
    assert (sources["bad_lines"], "tools" in str(sources["unreadable"])) == (2, False)
