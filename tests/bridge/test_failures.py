"""`bridge retry` after a setting is mended, and `bridge dismiss`."""

import shutil

import pytest

from tests.support.bridge.drafts import LATER, VERDICT, pushed, retro
from tests.support.bridge.parts import carry_out, commands, queue, user_settings
from tests.support.world import edit, git, write

THREE = "- [ ] RT-1 One\n- [ ] RT-2 Two\n- [ ] RT-3 Three"
SETTINGS = ".claude/harness-retro.yaml"


@pytest.fixture(autouse=True)
def project():
    user_settings("jira: {project: AURORA}")


def failed(world, *flags, status="failed"):
    """Pushes, and gives the id of the first command, which goes wrong as all the others do."""
    world.cli("bridge", "push", *flags).ok()
    carry_out(status, "Jira answered 400")
    return commands(f"state = '{status}'")[0]["id"]


def sent(name):
    return [params[name] for _, params in carry_out() if name in params]


@pytest.mark.parametrize("status", ["failed", "uncertain"])
@pytest.mark.parametrize("is_the_harnesss", [True, False])
def test_a_retry_from_anywhere_sends_the_mended_settings_and_so_does_what_waited(
    world, monkeypatch, is_the_harnesss, status
):
    user_settings("bridge: {projects: [AURORA, AURROA]}")
    settings = world.settings if is_the_harnesss else user_settings
    settings("jira: {project: AURROA, issue_type: Chore, done_status: Closed}")
    retro(world.harness)
    command_id = failed(world, status=status)
    edit(world.draft, "[ ]", "[x]")
    world.cli("bridge", "push").ok()
    settings("jira: {project: AURORA, issue_type: Bug}")
    monkeypatch.chdir(write(world.root / "elsewhere" / SETTINGS, "jira: [broken").parents[1])
    out = world.cli("bridge", "retry", command_id).ok().out
    assert f"Settings for {world.harness}: project AURORA, issue type Bug, done status Done\n" in out
    [(_, creation), (_, closing)] = carry_out()
    assert (creation["project"], creation["issue_type"], closing["status"]) == ("AURORA", "Bug", "Done")
    assert pushed(world, "--harness", world.harness) == []


def test_a_retry_moves_to_the_mended_done_status(world):
    retro(world.harness)
    pushed(world)
    world.settings("jira: {done_status: Closed}")
    edit(world.draft, "[ ]", "[x]")
    command_id = failed(world)
    world.settings("jira: {done_status: Resolved}")
    world.cli("bridge", "retry", command_id).ok()
    assert (sent("status"), pushed(world)) == (["Resolved"], [])


def test_a_harness_cannot_choose_a_project_through_a_retry(world):
    retro(world.harness)
    command_id, before = failed(world), commands()
    world.settings("jira: {project: PAYROLL}")
    world.cli("bridge", "retry", command_id).refused(world.harness, "bridge: {projects: [PAYROLL]}")
    assert commands() == before


def test_one_command_retries_all_failures_each_with_its_own_harnesss_settings_and_no_uncertain_one(world):
    retro(world.harness, "- [ ] RT-7 Unanswered")
    failed(world, status="uncertain")
    for name in ("Bug", "Story"):
        retro(world.root / name, THREE)
        failed(world, "--harness", world.root / name)
        write(world.root / name / SETTINGS, f"jira: {{issue_type: {name}}}")
    world.cli("bridge", "retry", "--failed").ok()
    assert sent("issue_type") == ["Bug"] * 3 + ["Story"] * 3
    assert world.cli("bridge", "retry", "--failed").ok().out == "No command has failed.\n"


@pytest.mark.parametrize("command", ["retry", "push"])
def test_what_waits_its_turn_is_mended_too_but_not_what_an_agent_holds(world, command):
    retro(world.harness, THREE)
    world.cli("bridge", "push").ok()
    with queue() as it:
        # The first command's deliveries run out, and the agent gets the second.
        first, *_ = [it.claim("one", 0) for _ in range(4)]
    user_settings("jira: {project: BOREALIS}")
    world.cli("bridge", command, *([first.id] if command == "retry" else [])).ok()
    projects = {row["params"]["summary"]: row["params"]["project"] for row in commands()}
    assert projects == {"RT-1 One": "BOREALIS", "RT-2 Two": "AURORA", "RT-3 Three": "BOREALIS"}


def test_the_settings_are_those_of_this_checkout_else_the_one_pushed_from_else_the_main_one(world, monkeypatch):
    def retried_as(folder):
        monkeypatch.chdir(folder)
        world.cli("bridge", "retry", "--failed").ok()
        return carry_out("failed")[0][1]["issue_type"]

    retro(world.harness)
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", str(tree := world.root / "t")]):
        git(world.harness, *step)
    failed(world, "--harness", tree)
    world.settings("jira: {issue_type: Main}")
    write(tree / SETTINGS, "jira: {issue_type: Tree}")
    assert [retried_as(world.retros), retried_as(world.root)] == ["Main", "Tree"]
    shutil.rmtree(tree)
    assert retried_as(world.root) == "Main"


def test_a_command_whose_harness_is_gone_keeps_its_values_and_says_so(world):
    retro(gone := world.root / "gone")
    write(gone / SETTINGS, "jira: {issue_type: Bug}")
    command_id = failed(world, "--harness", gone)
    shutil.rmtree(gone)
    assert "settings of RT-1 stay as they were pushed" in world.cli("bridge", "retry", command_id).ok().err
    assert sent("issue_type") == ["Bug"]


@pytest.mark.parametrize("command", ["retry", "dismiss"])
def test_several_ids_count_all_or_not_at_all(world, command):
    retro(world.harness, THREE)
    failed(world)
    before = commands()
    first, second, _ = (row["id"] for row in before)
    world.cli("bridge", command).refused("ID", "--failed")
    world.cli("bridge", command, first, "mistyped").refused("no command 'mistyped'")
    assert commands() == before
    world.cli("bridge", command, first, second, first).ok()
    assert [row["state"] == "failed" for row in commands()] == [False, False, True]


@pytest.mark.parametrize("status", ["failed", "uncertain"])
def test_a_dismissed_creation_takes_its_commands_with_it_stays_away_and_comes_back_by_a_retry(world, status):
    retro(world.harness)
    world.cli("bridge", "push").ok()
    retro(world.harness, "- [ ] RT-1 Let it pass, due 2026-12-01", verdicts=[VERDICT])
    command_id = failed(world, status=status)
    assert "and 2 commands that waited for it" in world.cli("bridge", "dismiss", command_id).ok().out
    out = world.cli("bridge", "status").ok().out
    assert out.startswith("Commands: 0 in the queue, 0 failed, 0 uncertain, 0 done, 1 dismissed.\n")
    assert (f"\nDismissed\n  {command_id}  RT-1" in out, "RT-1  -  dismissed" in out) == (True, True)

    before = commands()
    retro(world.harness, "- [x] RT-1 Renamed, due 2026-12-01", LATER, "", verdicts=[VERDICT])
    assert f"Dismissed: RT-1; `harness-retro bridge retry {command_id}`" in world.cli("bridge", "push").ok().out
    assert (world.cli("bridge", "retry", "--failed").code, carry_out(), commands()) == (0, [], before)

    world.cli("bridge", "retry", command_id).ok()
    assert [kind for kind, _ in carry_out()] == ["ensure_issue", "ensure_fields", "ensure_comment"]
    assert [kind for kind, _ in pushed(world)] == ["ensure_fields", "ensure_comment", "ensure_status"]


def test_a_dismissed_change_is_not_queued_again_and_holds_up_no_other(world):
    retro(world.harness)
    pushed(world)
    edit(world.draft, "[ ] RT-1 Let", "[x] RT-1 Make")
    failed(world)
    assert world.cli("bridge", "dismiss", "--failed").ok().out.count("Dismissed ") == 2
    world.settings("jira: {done_status: Closed}")
    assert pushed(world) == []
    edit(world.draft, "Make", "Have")
    assert pushed(world) == [("ensure_fields", {"key": "AURORA-1", "summary": "RT-1 Have it pass"})]
    assert "in Jira; 1 change dismissed" in world.cli("bridge", "status").ok().out


def test_only_what_went_wrong_can_be_dismissed(world):
    retro(world.harness)
    world.cli("bridge", "push").ok()
    [row] = commands()
    world.cli("bridge", "dismiss", row["id"]).refused("is in the queue")
    carry_out()
    world.cli("bridge", "dismiss", row["id"]).refused("is done")
