"""Hooks are replayed wherever the client would find them, and a case whose hook is not found is never fixed."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.world import ALLOW, BLOCK, SINCE, append, edit, fake_hex, git, rows, write

REFUSE = "case $(cat) in *'git log'*) echo BLOCKED >&2; exit 2;; esac"


def hooks(command, matcher="Bash", **more):
    return {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}]}


def script(path, body=REFUSE):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def in_local_settings(world):
    write(world.harness / ".claude/settings.local.json", {"hooks": hooks("$CLAUDE_PROJECT_DIR/.claude/own/guard.sh")})
    return script(world.harness / ".claude/own/guard.sh")


def in_user_settings(world):
    write(world.claude / "settings.json", {"hooks": hooks("~/.claude/hooks/guard.sh")})
    script(world.claude / "hooks/guard.sh", ". ~/.claude/lib/rules.sh")
    return script(world.claude / "lib/rules.sh")


def in_the_home_folder(world):
    write(world.claude / "settings.json", {"hooks": hooks("$HOME/tools/guard.sh")})
    script(Path.home() / "tools/guard.sh", '. "$(dirname "$0")/rules.sh"')
    return script(Path.home() / "tools/rules.sh")


def in_a_plugin(world, *names):
    folders = {f"{name}@shop": world.claude / "plugins/cache/shop" / name / "1" for name in names or ["safe"]}
    write(world.claude / "settings.json", {"enabledPlugins": dict.fromkeys(folders, True)})
    installed = {name: [{"installPath": str(folder)}] for name, folder in folders.items()}
    write(world.claude / "plugins/installed_plugins.json", {"plugins": installed})
    for folder in folders.values():
        write(folder / "hooks/hooks.json", {"hooks": hooks("${CLAUDE_PLUGIN_ROOT}/bin/guard.sh")})
        last = script(folder / "bin/guard.sh")
    return last


def in_front_matter(world, file=".claude/skills/ship/SKILL.md", **more):
    written = json.dumps(hooks("$CLAUDE_PROJECT_DIR/tools/guard.sh", **more))
    write(world.harness / file, f"---\nname: ship\ndescription: Ships.\nhooks: {written}\n---\n")
    return script(world.harness / "tools/guard.sh")


def in_an_agent(world):
    return in_front_matter(world, ".claude/agents/a.md")


def in_the_project(world):
    project = world.local_project()
    write(project / ".claude/settings.json", {"hooks": hooks("$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh")})
    return script(project / ".claude/hooks/guard.sh")


def fixed(world):
    world.run().ok()
    return world.kept()["metrics"]["false_blocks"]["fixed"]


@pytest.mark.parametrize(
    "define",
    [
        in_local_settings,
        in_user_settings,
        in_the_home_folder,
        in_a_plugin,
        in_front_matter,
        in_an_agent,
        in_the_project,
    ],
)
def test_a_false_block_is_fixed_only_once_its_hook_lets_it_pass(world, rig, define):
    rig.hook("exit 0", "other.sh")
    code = define(world)
    world.blocks(1)
    world.label(ALLOW)
    assert (fixed(world), "got       block" in world.cli("hooks", "test").out) == (0, True)
    edit(code, "git log", "git push")
    assert (fixed(world), world.cli("hooks", "test").code) == (1, 0)


def test_a_users_script_is_not_mistaken_for_the_harnesss_namesake_unless_it_links_there(world, rig):
    in_user_settings(world)
    own = script(world.harness / "hooks/guard.sh", "exit 0")
    assert rig.got() == "block"
    (world.claude / "hooks/guard.sh").unlink()
    (world.claude / "hooks/guard.sh").symlink_to(own)
    assert rig.got() == "allow"


def test_a_strangers_hook_that_breaks_in_the_sandbox_is_a_note_unless_the_case_is_its_own(world, rig):
    rig.hook("exit 0", "other.sh")
    script(in_a_plugin(world), "exit 1")
    rig.case()
    assert "note: guard.sh: it ended with exit code 1" in rig.test().ok().out
    rig.case(row={"hook": "guard.sh"})
    assert rig.got() == "error"


def test_two_plugins_with_one_command_both_run(world, rig):
    script(in_a_plugin(world, "first", "second"), "exit 0")
    assert rig.got() == "block"
    script(in_a_plugin(world, "second", "first"), "exit 0")
    assert rig.got() == "block"


def test_a_plugin_finds_its_rules_in_the_project(world, rig):
    script(in_a_plugin(world), "grep -qs git .claude/safe.*.local.md && exit 2; exit 0")
    write(world.harness / ".claude/safe.git.local.md", "git")
    assert rig.got() == "block"


def test_a_users_hook_gets_neither_transcripts_nor_tokens(world, rig):
    world.session().prompt("private")
    write(world.claude / ".credentials.json", "{}")
    script(world.claude / "hooks/guard.sh", 'echo "$MODE$API_TOKEN" ~/.claude/projects/* ~/.claude/.cred* >&2; exit 2')
    variables = {"MODE": "strict", "API_TOKEN": fake_hex()}
    write(world.claude / "settings.json", {"hooks": hooks("~/.claude/hooks/guard.sh"), "env": variables})
    rig.case()
    assert "guard.sh: strict /home/me/.claude/projects/replay /home/me/.claude/.cred*\n" in rig.test().out


def test_a_worktree_of_the_harness_has_the_local_hooks_of_its_main_checkout(world, rig):
    rig.case()
    world.cli("hooks", "build").ok()
    for command in ("init", "add .", "commit -m all", f"worktree add {world.root}/tree"):
        git(world.harness, *command.split())
    in_local_settings(world)
    assert "got       block" in world.cli("hooks", "test", "--harness", world.root / "tree").out


@pytest.mark.parametrize(
    ("define", "inside"), [(in_front_matter, {"skills": ["ship"]}), (in_an_agent, {"agent_type": "ship"})]
)
def test_a_hook_in_front_matter_sees_only_the_calls_of_its_skill_or_agent(world, rig, define, inside):
    rig.hook("exit 0", "other.sh")
    define(world)
    rig.case(expected="block", row={"agent_id": "a", **inside})
    rig.case(row={"agent_id": "a", "agent_type": "Plan", "skills": ["review"]})
    assert "2 as expected" in rig.test().ok().out


def test_front_matter_may_block_on_failure(world, rig):
    script(in_front_matter(world, onFailure="block"), "exit 1")
    assert rig.got() == "block"


def test_an_export_has_the_agents_type_and_the_skills_used_by_then(world):
    session = world.session()
    session.typed_skill("ship")
    session.call("Skill", {"skill": "review"})
    helper = session.subagent("A1")
    helper.common = {"agentId": "A1"}
    helper.blocked("Bash", {"command": "ls"}, "guard.sh", "BLOCKED")
    session.call("Agent", {"subagent_type": "Explore"}, toolUseResult={"agentId": "A1"})
    session.call("Skill", {"skill": "late"})
    world.cli("hooks", "export", world.project, "--since", SINCE).ok()
    [row] = rows(world.fixtures / f"hook-blocks-{SINCE}.jsonl")
    assert (row["agent_type"], row["skills"]) == ("Explore", ["ship", "review"])


@pytest.mark.parametrize("hook", ["guard.sh", None])
def test_a_hook_that_is_not_found_makes_its_case_unreplayable(rig, hook):
    rig.hook("exit 0", "other.sh", matcher="Bash" if hook else "Write")
    rig.handler("*", command="harness-retro guard")
    rig.script(".claude/hooks/guard.sh", "exit 0")
    rig.case(row={"hook": hook})
    assert rig.got() == "unreplayable"


def test_a_hook_is_found_behind_a_wrapper_and_under_a_narrower_matcher(rig):
    rig.hook('exec "$(dirname "$0")/guard.sh"', "all.sh", matcher="Write")
    rig.script(".claude/hooks/guard.sh", "exit 2")
    rig.case(row={"hook": "guard.sh"})
    assert rig.got() == "allow"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"hooks": hooks("~/.claude/hooks/guard.sh", "bash")}, "another letter case"),
        ({"hooks": hooks("~/.claude/hooks/guard.sh"), "disableAllHooks": True}, "not registered"),
        ("{,}", "left out: ~/.claude/settings.json (it cannot be read"),
        ({"enabledPlugins": {"safe@shop": True}}, "1 plugin enabled but not installed here (safe@shop)"),
    ],
)
def test_a_users_hook_that_cannot_fire_fixes_nothing(world, rig, settings, words):
    rig.hook("exit 0", "other.sh")
    script(world.claude / "hooks/guard.sh")
    write(world.claude / "settings.json", settings)
    rig.case(row={"hook": "guard.sh"})
    assert (rig.got(), words in rig.test().out) == ("unreplayable", True)


@pytest.mark.parametrize("define", [in_user_settings, in_a_plugin, in_local_settings])
def test_a_ci_leaves_out_the_cases_of_hooks_that_it_lacks_and_says_so(world, define):
    define(world)
    world.blocks(2)
    world.label(ALLOW, BLOCK)
    assert fixed(world) == 0
    shutil.rmtree(world.claude)
    shutil.rmtree(world.harness / ".claude", ignore_errors=True)
    out = world.cli("hooks", "test", "--junit", world.root / "report.xml").ok().out
    assert f"{SINCE}-001  left out as unreplayable: guard.sh is in " in out
    assert out.endswith("2 cases: 0 as expected, 0 known to differ, 0 failed, 2 left out\n")
    assert ElementTree.parse(world.root / "report.xml").getroot()[0].get("skipped") == "2"


def test_a_ci_fails_when_the_harnesss_own_hook_is_gone(world, rig):
    hook = rig.hook(REFUSE)
    world.blocks(1)
    world.label(BLOCK)
    world.run().ok()
    hook.unlink()
    write(rig.settings, {"hooks": {}})
    result = world.cli("hooks", "test")
    assert (result.code, "guard.sh is not registered" in result.out) == (1, True)


def test_the_guard_is_judged_without_being_started_and_its_checks_make_the_replay_stale(world, rig):
    rig.handler("*", command="harness-retro guard")
    checks = world.settings("checks:\n  no-log: {never: 'Bash(git log *)'}\n")
    refusal = "PreToolUse:Bash hook error: [harness-retro guard]: BLOCKED by the check no-log: no."
    world.session().call("Bash", {"command": "git log"}, refusal, is_error=True)
    world.label(ALLOW)
    assert (fixed(world), "BLOCKED by the check no-log" in world.cli("hooks", "test").out) == (0, True)
    edit(checks, "git log *", "git log -p *")
    assert fixed(world) == 1
    append(checks, "# A note.\n")
    assert "harness-retro.yaml" in world.run().ok().line("hook_replay")
