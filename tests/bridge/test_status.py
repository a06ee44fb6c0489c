"""What `bridge status` says of the items, of trouble, and of what is left to set up. The page has the same."""

import re
import time

import pytest

from harness_retro.bridge.commands import Report, Trouble
from harness_retro.core.text import local_time
from tests.support.bridge.agent_rig import HUB_TOKEN
from tests.support.bridge.drafts import pushed, retro
from tests.support.bridge.parts import TOKEN_VARIABLE, carry_out, queue, user_settings
from tests.support.world import edit

NOON = 1_793_534_400


@pytest.fixture
def clock(monkeypatch):
    """Seconds since noon UTC of 2026-11-01, on a machine nine hours east of that."""
    passed = [0]
    monkeypatch.setattr(time, "time", lambda: NOON + passed[0])
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield passed
    time.tzset()


def status(world, *flags):
    return world.cli("bridge", "status", *flags).ok().out


def warning(world):
    return "\n".join(re.findall(r"^Warning: (.*)", status(world), re.MULTILINE))


def queued(world, backlog="- [ ] RT-1 One\n- [ ] RT-2 Two"):
    user_settings("jira: {project: AURORA}")
    retro(world.harness, backlog)
    world.cli("bridge", "push").ok()


def held(pause=10):
    with queue() as it:
        return it.claim("office", pause).id


def tell(command_id, *trouble):
    with queue() as it:
        assert it.note_trouble(command_id, "office", Trouble(*trouble))


def test_each_item_has_its_key_its_latest_title_and_its_standing_with_the_stuck_ones_first(world):
    queued(world, "- [ ] RT-1 One\n- [ ] RT-2 Two\n- [ ] RT-3 Three\n- [ ] RT-10 Ten")
    carry_out()
    for backlog, outcome in [
        ("- [x] RT-10 Ten", "done"),
        ("- [x] RT-1 One\n- [ ] RT-4 Four", "failed"),
        ("- [ ] RT-5 Five", "uncertain"),
        ("- [ ] RT-2 Two again\n- [ ] RT-6 Six", None),
    ]:
        queued(world, backlog)
        outcome and carry_out(outcome)
    assert status(world).partition(f"\nItems of {world.harness}\n")[2].splitlines() == [
        "  RT-5   -          perhaps created: uncertain      Five",
        "  RT-4   -          not created: failed             Four",
        "  RT-1   AURORA-1   in Jira; 1 change failed        One",
        "  RT-6   -          to be created                   Six",
        "  RT-2   AURORA-2   in Jira; 1 change in the queue  Two again",
        "  RT-3   AURORA-3   in Jira                         Three",
        "  RT-10  AURORA-10  moved to Done                   Ten",
    ]


def test_hundreds_of_items_of_several_harnesses_stay_a_short_list_for_each(world):
    user_settings("jira: {project: AURORA}")
    for name in ("shop", "blog"):
        draft = retro(world.root / name, "\n".join(f"- [ ] RT-{n} Item {n}" for n in range(1, 201)))
        pushed(world, "--harness", world.root / name)
    edit(draft, "[ ]", "[x]")
    world.cli("bridge", "push", "--harness", world.root / "blog").ok()
    commands, blog, shop = status(world).split("\nItems of ")
    assert "  blog RT-1 AURORA-1  move to Done" in commands
    assert [line.split()[0] for line in blog.splitlines()[:3]] == [str(world.root / "blog"), "RT-1", "RT-200"]
    assert [(len(it.splitlines()), "and 175 more; --all" in it) for it in (blog, shop)] == [(27, True)] * 2
    assert status(world, "--all").count("in Jira") == 400


def test_the_steps_to_set_up_go_as_they_are_taken(world, monkeypatch):
    def left():
        return [it for it in ("jira: {project", "bridge push", "_BRIDGE_TOKEN", "bridge agent") if it in status(world)]

    monkeypatch.setenv(TOKEN_VARIABLE, HUB_TOKEN)
    assert left() == ["jira: {project", "bridge push", "bridge agent"]
    monkeypatch.delenv(TOKEN_VARIABLE)
    assert len(left()) == 4
    user_settings("jira: {project: AURORA}")
    assert left() == ["bridge push", "_BRIDGE_TOKEN", "bridge agent"]
    queued(world)
    assert left() == ["_BRIDGE_TOKEN", "bridge agent"]
    assert warning(world).startswith("2 commands cannot go to Jira: no agent has connected yet. Start the agent")
    carry_out()
    assert (left(), warning(world)) == ([], "")


def test_an_idle_agents_silence_is_a_warning_only_while_commands_wait(world, clock):
    carry_out()
    queued(world)
    assert (warning(world), "at 2026-11-01 21:00 JST." in status(world)) == ("", True)
    clock[0] = 180
    assert "an agent was last heard 3 min ago, at 2026-11-01 21:00 JST. Start it again" in warning(world)
    carry_out()
    clock[0] = 9999
    assert warning(world) == ""


@pytest.mark.parametrize("pause", [10, 3600])
def test_a_holder_may_be_silent_for_its_pause_and_ten_minutes(world, clock, pause):
    queued(world)
    command_id = held(pause)
    clock[0] = pause + 599
    assert warning(world) == ""
    clock[0] += 1
    assert re.search(rf"office holds a command and has been silent since .* retry {command_id}", warning(world))
    held()
    assert warning(world) == ""


@pytest.mark.parametrize(
    ("kind", "wait", "said"),
    [
        (
            "unavailable",
            300,
            "has not got through to Jira since 2026-11-01 21:00 JST. If it still runs, it tries again",
        ),
        ("rate_limit", 7200, "to wait since 2026-11-01 21:00 JST. It tries again at 2026-11-01 23:05 JST"),
    ],
)
def test_trouble_is_shown_from_its_start_gives_way_to_silence_and_ends_with_the_command(world, clock, kind, wait, said):
    queued(world)
    tell(command_id := held(), kind, "first", wait)
    clock[0] = 300
    tell(command_id, kind, "Jira answered 503", wait)
    clock[0] += wait + 599
    assert (said in warning(world), warning(world).endswith("It said: Jira answered 503")) == (True, True)
    clock[0] += 1
    assert "has been silent since" in warning(world)
    with queue() as it:
        it.record(command_id, "office", Report("done"))
    held()
    assert warning(world) == ""


def test_the_warning_says_from_when_a_command_can_be_taken_back(world, clock):
    queued(world)
    tell(command_id := held(), "sign_in", "401")
    clock[0] = 599
    assert "take its command back from 2026-11-01 21:10 JST with" in warning(world)
    assert "10 minutes silent" in world.cli("bridge", "retry", command_id).err
    clock[0] = 600
    assert "take its command back with" in warning(world)
    world.cli("bridge", "retry", command_id).ok()


def test_a_refused_sign_in_is_shown_however_long_ago_until_the_command_is_taken_back(world, clock):
    queued(world)
    tell(command_id := held(), "sign_in", "401")
    clock[0] = 7 * 86400
    carry_out()
    assert warning(world).startswith(f"Jira refused the credentials of the agent office at {local_time(NOON)}")
    assert f"retry {command_id}`" in warning(world)
    world.cli("bridge", "retry", command_id).ok()
    assert warning(world) == ""
