import os
import shutil

from tests.support.world import everything_stored, write


def three_projects(world):
    world.session().prompt("one")
    world.session("w", cwd="/p/repo/.claude/worktrees/x", start="2026-11-04T10:00").prompt("two")
    tools = world.session("t", cwd="/p/repo-tools")
    tools.prompt("private words")
    tools.subagent("a").reply("elsewhere", cwd="/tmp")
    world.session("z", cwd="C:\\zebra").prompt("four")


def test_archive_takes_in_every_project_and_writes_nothing_else(world):
    three_projects(world)
    assert "from 5 of 5 transcripts" in world.cli("archive").ok().out
    assert "Nothing new in 5 transcripts" in world.cli("archive").ok().out
    assert list(world.harness.iterdir()) == []
    shutil.rmtree(world.claude)
    for world.project, prompts in (("/p/repo", 2), ("/p/repo-tools", 1), ("c:/zebra", 1)):
        assert world.metrics()["prompts"] == prompts


def test_status_shows_each_project_with_its_worktrees_and_takes_nothing_in(world):
    three_projects(world)
    assert "holds nothing" in world.cli("archive", "--status").ok().out
    assert not world.store.exists()
    world.cli("archive").ok()
    os.remove(world.session().path)
    lines = world.cli("archive", "--status").ok().out.splitlines()
    assert lines[1].split()[:4] + lines[1].split()[-1:] == ["2", "1", "2026-11-02", "2026-11-04", "/p/repo"]
    assert lines[-1].startswith("4 sessions of 3 projects")


def test_a_forgotten_project_leaves_no_trace_and_is_not_taken_in_again(world):
    three_projects(world)
    world.cli("archive").ok()
    assert "Removed 1 session of /p/repo-tools" in world.cli("archive", "--forget", "/p/repo-tools/").ok().out
    write(world.session("empty", cwd="/p/repo-tools").path, "")
    assert "Nothing new" in world.cli("archive").ok().out
    assert world.metrics()["prompts"] == 2
    assert not any(trace in everything_stored(world) for trace in ("repo-tools", "private words"))
    assert "3 sessions of 2 projects" in world.cli("archive", "--status").out


def test_forgetting_makes_a_retro_stale_and_a_retro_ends_the_forgetting(world):
    three_projects(world)
    world.run().ok()
    os.remove(world.session().path)
    world.run().ok()
    world.cli("archive", "--forget", "/p/repo").ok()
    refused = world.run()
    assert (refused.code, "was forgotten" in refused.err, "counts 1 session that" in refused.err) == (3, True, True)
    next(world.retros.glob("*.metrics.json")).unlink()
    world.run().ok()
    assert world.kept()["metrics"]["prompts"] == 1
    world.session("later").prompt("five")
    assert "from 4 of" in world.cli("archive").out


def test_forgetting_what_is_not_held_says_so(world):
    assert "holds nothing of /p/typo" in world.cli("archive", "--forget", "/p/typo").ok().out
    world.cli("archive", "--forget", "").refused("--forget is empty")
    world.cli("archive", "--forget", "/p", "--status").refused("not allowed")


def test_the_repository_that_a_hook_runs_in_does_not_choose_what_is_archived(world):
    session = world.session()
    session.prompt("нет ACME-1")
    world.settings("claude_dir: /elsewhere")
    world.cli("archive").ok()
    world.cli("archive", "--harness", ".").refused("/elsewhere/projects does not exist", "--claude-dir")


def test_archive_does_not_undo_a_harness_own_redaction(world):
    session = world.session()
    session.prompt("нет ACME-1")
    world.settings("secrets: {patterns: ['ACME-\\d']}")
    world.metrics()
    session.prompt("нет ACME-2")
    world.cli("archive").ok()
    shutil.rmtree(world.claude)
    world.settings("")
    assert [candidate["text"] for candidate in world.candidates()] == ["нет <redacted>", "нет ACME-2"]


def test_an_unreadable_file_is_named_and_the_rest_is_archived(world):
    world.session().prompt("one")
    world.session("dangling").path.symlink_to("nowhere")
    result = world.cli("archive").ok()
    assert "dangling.jsonl" in result.err
    assert "from 1 of 2" in result.out
