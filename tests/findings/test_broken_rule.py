import pytest

from tests.support.advice import FIRST, fail, instructions, refuse, say, settings, shell
from tests.support.world import section

KEY = "broken-rule/no-npm"
GUARD = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "harness-retro guard"}]}]}}


@pytest.fixture
def sessions(retro):
    retro.commit(instructions("- Use `pnpm`, not `npm`."))
    return retro.sessions(5)


def test_a_rule_that_is_sometimes_kept_is_the_agents_fault_and_gets_a_check(retro, world, sessions):
    for session in sessions:
        shell(session, "cd ui && npm i")
        shell(session, "pnpm test")
    finding = retro.only(KEY).says(
        "A rule is often broken: “Use pnpm, not npm.”",
        "broken on 5 of 10 chances, in 5 sessions",
        "**The agent looks wrong:** it kept the rule 5 times",
        "`CLAUDE.md:7`, since 2026-09-01",
        '+    never: "Bash(npm *)"',
        '"command": "harness-retro guard"',
        "the guard would have refused 5 calls, in 5 sessions",
    )
    assert len(finding.ids) == 3
    assert "Watch: `metrics.checks.no-npm.broken` down" in world.draft.read_text()


def test_the_owners_corrections_are_part_of_it_and_make_no_second_finding(retro, sessions):
    for session in sessions:
        shell(session, "npm i")
        say(session, "No, use pnpm, not npm")
    retro.only(KEY).says("you have corrected it over this", "> No, use pnpm, not npm", "5 prompts")


@pytest.mark.parametrize(
    ("prompt", "attempt", "words"),
    [
        ("{} with npm", None, "5 of these calls came after you had asked for just that"),
        ("{}", "pnpm i", "was tried 5 times, and always failed"),
        ("{}", None, "hardly ever kept, and you have never objected"),
    ],
)
def test_a_rule_that_looks_wrong_gets_a_patch_only_if_it_can_be_kept(retro, sessions, prompt, attempt, words):
    for session, task in zip(sessions, ("Publish", "Audit it", "Link", "Pack", "Dedupe"), strict=True):
        say(session, prompt.format(task))
        attempt and fail(session, attempt, f"boom {task}")
        shell(session, "npm i")
    finding = retro.findings()[KEY].says("**The rule looks wrong:**", words)
    assert ("Patch" in finding.evidence) == ("hardly" in words)


def test_it_is_no_finding_if_it_is_seldom_broken_or_something_else_stops_the_calls(retro, sessions):
    for session in sessions:
        refuse(session, "npm i")
    assert KEY not in retro.findings()
    for session in sessions:
        for command in ["npm i"] * 2 + ["pnpm i"] * 20:
            shell(session, command)
    assert KEY not in retro.findings()


def test_a_check_of_the_settings_gets_the_guard_and_then_nothing_more(retro, world, sessions):
    world.settings('checks: {mine: {never: "Bash(npm *)"}, other: {never: "Bash(yarn *)"}}')
    for session in sessions:
        shell(session, "npm i")
    shell(sessions[0], "yarn")
    finding = retro.only("broken-rule/mine").says("broken 5 times", "Register the guard", "would have refused 6 calls")
    assert "harness-retro.yaml" not in finding.evidence
    retro.commit(settings(GUARD))
    assert "Patch" not in retro.only("broken-rule/mine").says("The guard is registered now").evidence


def test_a_guard_for_another_tool_is_none_and_with_hooks_turned_off_there_is_no_patch(retro, world, sessions):
    for session in sessions:
        shell(session, "npm i")
    retro.commit(settings({"hooks": {"PreToolUse": [GUARD["hooks"]["PreToolUse"][0] | {"matcher": "Edit"}]}}))
    retro.only(KEY).says('"matcher": "*"')
    retro.commit(settings({"disableAllHooks": True}))
    assert "Patch" not in retro.only(KEY).evidence


def test_what_a_command_of_the_harness_prescribes_is_spared(retro):
    release = 'Then `git commit -m "chore: bump version to vX"` on main.'
    retro.commit(instructions("Never commit to main.") | {".claude/commands/release.md": release})
    for number, session in enumerate(retro.sessions(4)):
        session.common["gitBranch"] = "main"
        shell(session, f'git commit -m "fix it up, signed by the agent {number}"')
        session.typed_skill("release")
        shell(session, f'git commit -m "chore: bump version to v{number}, signed by the agent"')
    retro.only("broken-rule/no-commit-on-main").says("4 of 8 chances", "What `/release` prescribes", "+    without:")


@pytest.mark.parametrize("is_applied", [True, False])
def test_the_next_retro_gives_a_verdict(retro, world, is_applied):
    retro.commit(instructions("Use `pnpm`, not `npm`."))
    for first, commands in (("10-02", ["npm i", "npm test", "pnpm i"]), ("11-02", ["pnpm i"] * 3)):
        for session in retro.sessions(6, first):
            for command in commands:
                shell(session, command)
    number = retro.first()[KEY].number
    if is_applied:
        world.cli("apply", number).ok()
    assert retro.verdicts() == {KEY: ("improved", 12, 0)}
    assert "| Breaches of `no-npm` | 67% (12 in 18) | 0% (0 in 18) | **improved** |" in section(
        world.draft.read_text(), "What worked"
    )
    assert [(it["verdict"], it["baseline"]) for it in world.kept()["check_verdicts"]] == [
        ("improved", FIRST)
    ] * is_applied
