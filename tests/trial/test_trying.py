"""What `try` finds, and what it leaves alone."""

import json

import pytest

from tests.support.repository import snapshot
from tests.support.world import edit, fake_hex, git, write


def refusing(*words):
    return f"case $(cat) in {' | '.join(f'*{word}*' for word in words)}) echo 'not that' >&2; exit 2;; esac"


def test_a_changed_hook_stops_some_calls_and_lets_others_through(world, bench):
    hook = bench.hook(refusing("diff", "push"), matcher="Bash")
    bench.commit()
    blocked = bench.session.blocked("Bash", {"command": "git diff"}, "guard.sh", "not that")
    ran, *_ = bench.calls("npm test", "git push", "ls")
    bench.session.call("Read", {"file_path": "npm"})
    edit(hook, "diff", "npm")
    report = bench.report()
    assert report["newly_blocked"] == [
        {
            "id": ran,
            "tool": "Bash",
            "input": {"command": "npm test"},
            "session": "s1",
            "at": "2026-11-02T10:00:40.000Z",
            "outcome": "ok",
            "before": "allow",
            "after": "deny",
            "by": "guard.sh",
            "message": "not that",
            "reason": None,
        }
    ]
    assert [(row["id"], row["outcome"]) for row in report["newly_allowed"]] == [(blocked, "refused-by-hook")]
    assert [report[key] for key in ("calls", "replayed", "still_blocked")] == [5, 4, 1]
    assert "npm test" in world.cli("show", ran).ok().out
    assert (
        bench.tried()
        .ok()
        .out.startswith(
            "\nNewly blocked: 1 call in 1 session\n"
            "  Refused by guard.sh: 1 call. At the time: 1 succeeded.\n    not that\n"
            f"        1  Bash: npm test\n             {ran}  npm test\n\n"
            "Newly allowed: 1 call in 1 session\n"
            "  No longer refused by guard.sh: 1 call. At the time: 1 refused by a hook.\n"
        )
    )


def test_nothing_in_the_harness_is_touched_and_no_recorded_command_is_run(world, bench):
    hook = bench.hook("exit 0")
    bench.commit()
    edit(hook, "exit 0", "exit 1")
    git(world.harness, "stash")
    edit(hook, "exit 0", "touch mark; exit 2")
    git(world.harness, "add", "--all")
    bench.script(".git/hooks/post-index-change", f"touch {world.root}/ran")
    bench.calls(f"touch {world.root}/ran")
    before = snapshot(world.harness)
    assert len(bench.report()["newly_blocked"]) == 1
    assert (snapshot(world.harness), (world.root / "ran").exists()) == (before, False)


def test_hooks_are_named_before_they_run_and_only_on_what_the_change_can_affect(world, bench, monkeypatch):
    log = world.root / "runs"
    bench.hook(f"echo same >> {log}; {refusing('both')}", "same.sh")
    bench.hook(f"echo idle >> {log}", "idle.sh", matcher="Write")
    bench.commit()
    bench.hook(f"echo new >> {log}; {refusing('push', 'both')}", "new.sh", **{"if": "Bash(git *)"})
    bench.calls("git push", "git both", "git log", "ls")
    bench.session.call("Write", {"file_path": "a"})
    said = []
    monkeypatch.setattr("harness_retro.trial.trying.say", lambda text, _: said.append((text, log.exists())))
    assert bench.changed() == {"newly_blocked": ["git push"]}
    assert sorted(log.read_text().split()) == ["new"] * 3 + ["same"] * 2
    named, has_run = said[-1]
    assert (["new.sh" in named, "same.sh" in named, "idle.sh" in named], has_run) == ([True, True, False], False)


def test_with_no_change_no_hook_runs(world, bench):
    bench.hook(f"touch {world.root}/ran")
    bench.commit()
    write(world.harness / ".claude/hooks/README.md", "notes")
    bench.calls("ls")
    assert "No PreToolUse hook, enforced check or permission rule differs from HEAD" in bench.tried().ok().err
    assert not (world.root / "ran").exists()


@pytest.mark.parametrize("finds", ['"$CLAUDE_PROJECT_DIR/lib/words.sh"', '"$(dirname "$0")/$(echo sdrow | rev)".sh'])
def test_a_change_to_a_file_that_a_hook_loads_is_a_change_of_the_hook(bench, finds):
    bench.hook(f". {finds}")
    library = bench.script("lib/words.sh" if "lib" in finds else ".claude/hooks/words.sh", refusing("push"))
    bench.commit()
    edit(library, "push", "pull")
    bench.calls("git push", "git pull")
    assert bench.changed() == {"newly_blocked": ["git pull"], "newly_allowed": ["git push"]}


def test_permission_rules(bench):
    bench.permissions(deny=["Bash(rm *)", "Bash(curl *)"], allow=["Bash(make *)"])
    bench.commit()
    bench.permissions(deny=["Bash(git push *)"], ask=["Bash(rm *)", "Edit(*.lock)"], allow=["Bash(npm *)"])
    bench.calls("cd a && git push", "git commit -m 'git push'", "rm a", "curl a", "npm test", "make")
    bench.session.call("Write", {"file_path": "/p/repo/a.lock", "content": "x" * 9000})
    assert bench.changed() == {
        "newly_blocked": ["cd a && git push", "/p/repo/a.lock"],
        "newly_allowed": ["curl a"],
        "softened": ["rm a"],
        "newly_approved": ["npm test"],
        "no_longer_approved": ["make"],
    }


def test_a_hook_that_rewrites_a_call_takes_it_past_a_rule(bench):
    bench.permissions(deny=["Bash(npm *)"])
    bench.commit()
    output = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "pnpm i"}}}
    bench.hook(f"echo '{json.dumps(output)}'")
    bench.permissions(deny=["Bash(npm *)"])
    bench.calls("npm i")
    assert bench.changed() == {"newly_allowed": ["npm i"]}


CHECKS = """checks:
  no-npm: {never: 'Bash(npm *)', says: Use pnpm.}
  fmt-first: {before: 'Bash(git commit *)', needs: 'Bash(cargo fmt *)'}
"""


def test_a_change_of_the_checks_is_a_change_of_the_guard_which_is_never_started(world, bench):
    bench.handler("*", command="harness-retro guard")
    world.settings("checks: {no-ls: {never: 'Bash(ls *)'}}")
    bench.commit()
    world.settings(CHECKS)
    bench.calls("npm i", "git commit -m early", "cargo fmt", "git commit -m late", "ls")
    assert bench.changed() == {"newly_blocked": ["npm i", "git commit -m early"], "newly_allowed": ["ls"]}
    result = bench.tried()
    assert ("Refused by the check fmt-first" in result.out, "Starting" in result.err) == (True, False)


def test_checks_stop_nothing_until_the_guard_is_registered_for_their_tool(world, bench):
    world.settings(CHECKS)
    bench.calls("npm i")
    assert (bench.changed(), "the guard is registered nowhere" in bench.tried().out) == ({}, True)
    bench.handler("Write", command="harness-retro guard")
    assert bench.changed() == {}
    bench.handler("Bash", command="harness-retro guard")
    assert bench.changed() == {"newly_blocked": ["npm i"]}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("exit 1", "guard.sh fails in the working tree on 1 call"),
        ("""echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'""", "hookEventName"),
        ("exit 0", "guard.sh stops none of the 1 call"),
    ],
)
def test_a_hook_that_the_change_kills_is_seen_to_let_calls_through(bench, body, words):
    hook = bench.hook("exit 2")
    bench.commit()
    edit(hook, "exit 2", body)
    bench.calls("git push")
    assert (bench.changed(), words in bench.tried().out) == ({"newly_allowed": ["git push"]}, True)


def test_entries_that_the_client_passes_over_are_pointed_out(bench):
    bench.hook("exit 2", matcher="bash")
    bench.hook("exit 2", "merge.sh", **{"if": "Bash(gh pr merge *)"})
    bench.permissions(deny=["Write(docs/**)", "bash(ls)"])
    bench.calls("echo $(date)")
    notes = "\n".join(bench.report()["notes"])
    for words in ("write Bash.", "never applies the deny rule Write(docs/**)", "spells the tool Bash", "`if` does not"):
        assert words in notes


def test_hooks_in_front_matter_get_the_calls_of_their_agent_and_those_after_their_skill(world, bench):
    def front_matter(file, matcher):
        hooks = {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "exit 2"}]}]}
        write(world.harness / file, f"---\nname: strict\ndescription: Strict.\nhooks: {json.dumps(hooks)}\n---\n")

    front_matter(".claude/agents/strict.md", "Bash")
    front_matter(".claude/skills/careful/SKILL.md", "Read")
    for kind in ("strict", "Explore"):
        helper = bench.session.subagent(kind)
        helper.common = {"agentId": kind}
        helper.call("Bash", {"command": f"echo {kind}"})
        bench.session.call("Agent", {"subagent_type": kind}, toolUseResult={"agentId": kind})
    bench.session.call("Read", {"file_path": "early"})
    bench.session.typed_skill("careful")
    bench.session.call("Read", {"file_path": "late"})
    assert bench.changed() == {"newly_blocked": ["echo strict", "late"]}


def test_a_users_hook_is_the_same_on_both_sides_and_may_stop_a_call_anyway(world, bench):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": refusing("force")}]}]}
    write(world.claude / "settings.json", {"hooks": hooks})
    bench.permissions(deny=["Bash(git push *)"])
    bench.calls("git push --force", "git push")
    assert bench.changed() == {"newly_blocked": ["git push"]}


def test_secrets_and_terminal_codes_stay_out_of_the_output(world, bench):
    bench.calls("deploy ACME-123456 \x1b[2J")
    world.cli("archive").ok()
    world.settings("secrets: {patterns: ['ACME-\\d+']}")
    bench.handler(command=f"cat >&2; exit 2 # --token {fake_hex()}")
    for result in (bench.tried().ok(), bench.tried("--json").ok()):
        shown = result.out + result.err
        assert [it in shown for it in ("deploy", "ACME-123456", fake_hex(), "\x1b")] == [True, False, False, False]
