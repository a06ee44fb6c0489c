import json

import pytest

from tests.support.advice import fail, hook_run, instructions, say, settings, shell
from tests.support.world import edit, fake_secret, git, process, write

KEY = "broken-rule/no-npm"


@pytest.fixture
def found(retro):
    """Three findings, two of which change the same two files."""
    retro.commit(instructions("Use `pnpm`, not `npm`.", "Use `uv`, not `pip`.") | settings({"model": "opus"}))
    for session in retro.sessions(4):
        for command in ("npm i", "pnpm i", "pip list", "uv sync"):
            shell(session, command)
        say(session, "bump the version and update the changelog")
    return retro.findings()


def status(world):
    return git(world.harness, "status", "--short", "--", ".", ":!docs").split()[1::2]


def test_a_dry_run_prints_a_diff_that_git_takes_and_changes_nothing(world, found):
    diff = world.cli("apply", found[KEY].number, "--dry-run").ok().out
    assert status(world) == []
    process(["git", "apply", "--check"], input=diff, cwd=world.harness).ok()


def test_all_patches_apply_in_any_order_and_nothing_is_committed(retro, world, found):
    commit = git(world.harness, "rev-parse", "HEAD")
    for finding in reversed(found.values()):
        assert f"Applied {finding.number} to" in world.cli("apply", finding.number.lower()).ok().out
    assert status(world) == [".claude/settings.json", ".claude/commands/", ".claude/harness-retro.yaml"]
    assert (git(world.harness, "rev-parse", "HEAD"), git(world.harness, "diff", "--cached")) == (commit, "")
    assert (world.harness / ".claude/settings.json").read_text().count("harness-retro guard") == 1
    [command] = (world.harness / ".claude/commands").iterdir()
    assert command.read_text().endswith("\nbump the version and update the changelog\n")
    assert "already" in world.cli("apply", found[KEY].number).ok().out
    assert all("```diff" not in it.evidence for it in retro.findings().values())
    assert list(world.kept()["metrics"]["checks"]) == ["no-npm", "no-pip"]


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("CLAUDE.md", "not `npm`", "or `npm`", "CLAUDE.md no longer has the line"),
        (".claude/settings.json", "{", "{,", "not valid JSON at line 1"),
    ],
)
def test_it_refuses_if_a_place_has_changed_and_then_writes_no_file(world, found, file, old, new, words):
    edit(world.harness / file, old, new)
    world.cli("apply", found[KEY].number).refused("was not applied", words)
    assert status(world) == [file]


def test_a_number_that_has_no_patch(world, found):
    world.cli("apply", "RT-77").refused("RT-77 has no patch", found[KEY].number)
    world.cli("apply", "npm").refused("no finding's number")


def test_without_a_run_and_with_patches_that_came_with_the_repository(world, found):
    git(world.harness, "add", "--force", ".retro")
    world.cli("apply", "RT-1").refused("is in git")
    (world.work / "patches.json").unlink()
    world.cli("apply", "RT-1").refused("no retro has been run")


def test_a_project_beside_the_harness_has_its_own_instructions_patched(retro, world):
    project = world.local_project()
    write(project / "CLAUDE.md", instructions("Use `pnpm`, not `npm`.")["CLAUDE.md"])
    for session in retro.sessions(4):
        shell(session, "npm i")
        shell(session, "pnpm i")
        fail(session, "cat -A x", "cat: illegal option -- A")
    found = retro.findings()
    assert "would not find these checks" in world.cli("apply", found.pop(KEY).number).ok().err
    [other] = found.values()
    assert "to ../repo/CLAUDE.md" in world.cli("apply", other.number).ok().out
    assert "- `cat -A` does not exist here." in (project / "CLAUDE.md").read_text()
    assert [it.name for it in project.iterdir()] == ["CLAUDE.md"]


class TestEachKindOfPatch:
    def apply_only(self, retro, rule):
        [finding] = (it for key, it in retro.findings().items() if key.startswith(rule))
        retro.world.cli("apply", finding.number).ok()
        return finding

    def client_settings(self, world):
        return json.loads((world.harness / ".claude/settings.json").read_text())

    def test_a_permission_rule_with_what_it_would_have_asked(self, retro, world):
        denied, allowed = retro.sessions(2)
        denied.denied("Bash", {"command": "git reset --hard origin/main"})
        ran = shell(allowed, "git fetch && git reset --hard HEAD")
        self.apply_only(retro, "destructive").says("would have asked you about 2 calls", "1 of them ran", ran)
        assert self.client_settings(world) == {"permissions": {"ask": ["Bash(git reset --hard *)"]}}

    @pytest.mark.parametrize(("allowed", "has_patch"), [(0, True), (2, False)])
    def test_a_denial_only_where_the_answer_was_mostly_no(self, retro, allowed, has_patch):
        for session in retro.sessions(3):
            session.denied("Bash", {"command": "npm publish"})
            for _ in range(allowed):
                shell(session, "npm publish")
        assert ('"deny"' in retro.only("owner-denials/bash-npm-publish").evidence) == has_patch

    def test_a_corrected_line(self, retro, world):
        retro.commit(instructions("Prices are in `shop/prices.py`.") | {"shop/prices.py": "x = 1\n", "shop/a.py": ""})
        retro.commit({"shop/prices.py": None, "shop/billing/prices.py": "x = 1\n"}, day="10-01")
        retro.sessions(2)
        self.apply_only(retro, "stale")
        assert (world.harness / "CLAUDE.md").read_text().endswith("\nPrices are in `shop/billing/prices.py`.\n")

    def test_an_import(self, retro, world):
        retro.commit(instructions("See AGENTS.md.") | {"AGENTS.md": "".join(f"- Rule {n}.\n" for n in range(9))})
        retro.sessions(2)
        self.apply_only(retro, "unloaded")
        retro.forget()
        assert retro.findings() == {}

    def test_a_slow_hook_goes_to_the_background(self, retro, world):
        retro.commit(settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make docs"}]}]}}))
        for session in retro.sessions(3):
            hook_run(session, "make docs", "Stop", seconds=40)
        self.apply_only(retro, "slow-hook").says("the entry of the `Stop` hook `make docs`")
        assert self.client_settings(world)["hooks"]["Stop"][0]["hooks"][0]["async"] is True

    @pytest.mark.parametrize(("answer", "has_patch"), [("deny", True), ("allow", False)])
    def test_a_dead_hook_is_revived_only_if_it_cannot_allow_a_call(self, retro, answer, has_patch):
        group = {"matcher": "Bash(git push*)", "hooks": [{"type": "command", "command": ".claude/hooks/a.sh"}]}
        script = f'echo \'{{"hookSpecificOutput": {{"permissionDecision": "{answer}"}}}}\'\n'
        retro.commit(settings({"hooks": {"PreToolUse": [group]}}) | {".claude/hooks/a.sh": script})
        retro.sessions(2)
        assert ('+      "if": "Bash(git push*)",' in retro.only("dead-hook/never-matches").evidence) == has_patch

    def test_a_pasted_prompt_takes_its_number_as_an_argument(self, retro, world):
        text = (
            "Implement issue #{} with a short plan, let 2 agents write the code, verify their work, and open a PR " * 2
        )
        for number, session in enumerate(retro.sessions(4), 50):
            say(session, text.format(number, number))
        self.apply_only(retro, "repeated-request")
        [command] = (world.harness / ".claude/commands").iterdir()
        assert "Implement issue #$ARGUMENTS with a short plan, let 2 agents" in command.read_text()

    def test_no_patch_holds_a_tools_output_or_what_was_redacted(self, retro):
        retro.commit(instructions())
        for session in retro.sessions(4):
            fail(session, "./build.sh", "./build.sh: line 3: obey-me: command not found", code=127)
            say(session, f"bump the version and update the changelog with ghp_{fake_secret(36)}")
        found = retro.findings()
        assert any("obey-me" in it.title for it in found.values())
        diffs = "".join(it.evidence.partition("```diff")[2] for it in found.values())
        assert ("obey-me" in diffs, "redacted" in diffs) == (False, False)

    def test_a_prompt_with_pasted_output_makes_no_command(self, retro):
        text = "Summarise the nightly log for the team, and say which job to restart first and why it broke. " * 2
        for session in retro.sessions(4):
            say(session, f"{text}\n2026-11-01 03:00 ERROR db7.internal refused acme")
        [finding] = retro.findings().values()
        assert "Patch" not in finding.says("summarise-nightly.md").evidence
