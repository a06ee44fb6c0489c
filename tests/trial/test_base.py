"""What `try` compares with, and which calls it takes where the command does not say."""

import json

from tests.support.world import SINCE, edit, git, write


def test_any_commit_may_be_the_base(bench):
    hook = bench.hook("exit 0")
    bench.commit()
    edit(hook, "exit 0", "exit 2")
    bench.commit()
    bench.calls("ls")
    assert (bench.changed(), bench.changed("--base", "HEAD~1")) == ({}, {"newly_blocked": ["ls"]})


def test_bad_input_is_named(world, bench):
    bench.calls("ls")
    write(bench.settings, "{,}")
    bench.tried().refused(bench.settings, "not valid JSON")
    bench.commit()
    write(bench.settings, "{}")
    bench.tried().refused("at HEAD, .claude/settings.json", "--base")
    bench.tried("--base", "nowhere").refused("--base nowhere is no commit")
    bench.tried("--base=--all").refused("is no commit")
    bench.tried("--since", "2026-11-05", "--until", "2026-11-01").refused("--until 2026-11-01 is before")
    (world.root / "plain").mkdir()
    bench.tried("--harness", world.root / "plain").refused("in no git repository")


def test_a_project_with_no_sessions(world, bench):
    bench.calls("ls")
    result = world.cli("try", "/p/other")
    assert (result.code, "No sessions of /p/other" in result.err) == (1, True)


def test_ignored_settings_count_as_new_and_other_ignored_files_as_unchanged(world, bench):
    write(world.harness / ".gitignore", "settings.local.json\nwords.sh\n")
    bench.hook('. "$(dirname "$0")/words.sh"')
    bench.script(".claude/hooks/words.sh", "grep -q push && exit 2; exit 0")
    write(world.harness / ".claude/settings.local.json", {"permissions": {"deny": ["Bash(rm *)"]}})
    bench.commit()
    bench.calls("git push", "rm a")
    report = bench.report()
    assert (report["changes"], report["replayed"]) == ([], 0)
    assert ".claude/hooks/words.sh, .claude/settings.local.json" in report["notes"][0]
    write(world.harness / ".gitignore", ".claude\n")
    git(world.harness, "rm", "-r", "--cached", ".claude")
    bench.commit()
    assert bench.changed() == {"newly_blocked": ["git push"]}
    assert "git ignores .claude/settings.json" in bench.tried().out


def test_a_harness_in_a_folder_of_its_repository_with_a_link_that_leads_out(world, bench):
    inner = world.harness / "team"
    bench.script("shared/guard.sh", "grep -q 'rm a' && exit 2; exit 0")
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "$CLAUDE_PROJECT_DIR/hooks/guard.sh"}]}]}
    write(inner / ".claude/settings.json", {"hooks": hooks})
    (inner / "hooks").symlink_to("../shared")
    bench.commit()
    write(inner / ".claude/settings.json", {"hooks": hooks, "permissions": {"deny": ["Bash(ls)"]}})
    bench.calls("ls", "rm a")
    assert bench.changed("--harness", inner) == {"newly_blocked": ["ls"]}
    assert bench.report("--harness", inner)["changes"] == ["added the deny rule Bash(ls)"]


def test_user_settings_that_link_into_the_harness_are_compared_too(world, bench):
    own = write(world.harness / "claude/settings.json", {})
    bench.commit()
    bench.calls("ls")
    (world.claude / "settings.json").symlink_to(write(own, {"permissions": {"deny": ["Bash(ls)"]}}))
    assert bench.changed() == {"newly_blocked": ["ls"]}


def test_the_project_and_the_period_are_the_last_retros(world, bench):
    def commands(*arguments):
        return [
            row["input"]["command"]
            for row in json.loads(world.cli("try", "--json", *arguments).ok().out)["newly_blocked"]
        ]

    bench.permissions(deny=["Bash"])
    world.session("old", start="2026-10-02T10:00").call("Bash", {"command": "old"})
    world.session("here", cwd=str(world.harness)).call("Bash", {"command": "here"})
    bench.calls("new")
    assert (commands(), commands(world.project)) == (["here"], ["old", "new"])
    world.run(since=SINCE).ok()
    assert (commands(), commands("--since", "2026-10-01", "--until", "2026-10-30")) == (["new"], ["old"])
    (world.harness / ".retro/last-run.json").unlink()
    assert commands(world.project) == ["new"]
