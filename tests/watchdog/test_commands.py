import re
import sys

import pytest

from harness_retro.cli.watchdog import status
from harness_retro.engine.graph import load_graph
from tests.support.world import CHECKOUT, fake_hex, write

COMMANDS = ["serve", "watchdog"]
COMMANDS += [f"watchdog {name}" for name in ("beat", "tick", "run", "reset", "status", "install", "uninstall")]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_flag(world, command):
    text = world.cli(*command.split(), "--help").ok().out
    manual = (CHECKOUT / "docs" / "watchdog.md").read_text()
    assert (f"examples:\n  harness-retro {command}" in text, f"harness-retro {command}" in manual) == (True, True)
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in f"{manual} --help"] == []


def test_the_manual_has_every_setting_and_its_example_is_accepted(dog):
    manual, rules = (CHECKOUT / "docs" / "watchdog.md").read_text(), load_graph().pipeline.rules
    names = [f"{rule}.{key}" for rule in ("watchdog", "serve") for key in rules[rule]]
    assert [name for name in names if f"`{name}" not in manual] == []
    for example in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL):
        write(dog.places.home / "settings.yaml", example)
        dog.cli("tick").ok()
    assert "watchdog:" in example


@pytest.mark.parametrize("command", [["status"], ["install", "--dry-run"]])
def test_no_folder_and_a_mistyped_one_are_pointed_out(dog, command):
    assert "watchdog.folders" not in dog.cli(*command).ok().out
    dog.set(folders=[])
    assert "Nothing is redelegated until" in dog.cli(*command).ok().out
    dog.set(folders=[str(dog.folder), "$HOME/work"])
    assert dog.cli(*command).ok().out.count("$HOME/work, which is no folder") == 1


def test_a_session_whose_heartbeat_is_deleted_is_given_up(dog):
    dog.fail("s")
    dog.tick()
    dog.fail("s")
    dog.places.of("s", "beat").unlink()
    assert (dog.ticks(20), dog.states()) == ([], {})


def test_a_dry_run_says_what_the_cycle_then_does_and_changes_nothing(dog, telegram):
    def everything():
        return {path: path.read_bytes() for path in dog.places.home.rglob("*") if path.is_file()}

    for session in "abcd":
        dog.fail(session)
    for _ in range(2):
        before, sent = everything(), len(telegram.requests)
        *rehearsed, last = dog.cli("tick", "--dry-run").ok().out.splitlines()
        assert (everything(), len(telegram.requests), "dry run" in last) == (before, sent, True)
        assert dog.cli("tick").ok().out.splitlines() == rehearsed
    assert dog.started == list("abcd")


def test_status_is_a_table_of_sessions_states_and_what_happens_next(dog):
    assert dog.cli("status").ok().out.startswith("No sessions.\n\nWarning: No cycle has run yet.")
    dog.beat("long-ago", "Stop")
    dog.wait(2 * 86400)
    dog.beat("busy", "PreToolUse", pid=dog.process().pid, cwd=f"/p/\x1b[2J\ntoken={fake_hex()}")
    dog.hit_limit("limited", 3600)
    dog.fail("unpaid", "billing_error")
    dog.ticks(2)
    table, notes = dog.cli("status").ok().out.split("\n\n")
    rows = [re.split(r"  +", re.sub(r"\d{4}-\S+ \S+ [\w+-]+", "TIME", line)) for line in table.splitlines()]
    unpaid, reset = "a billing problem (billing_error)", "when the usage limit resets"
    assert rows == [
        ["Session", "State", "Since", "Folder", "Cause", "Next"],
        ["unpaid", "failed", "4 min ago", str(dog.folder), unpaid, f"escalated: {unpaid}"],
        ["limited", "failed", "4 min ago", str(dog.folder), "usage limit", f"redelegate at TIME, {reset}"],
        ["busy", "working", "4 min ago", "/p/ token=<redacted>", "nothing"],
    ]
    assert all(words in notes for words in ("ran 0 s ago", "holds all sessions", "reset SESSION", "1 session that"))


@pytest.mark.parametrize(("columns", "first_words"), [(300, ["Session", "s"]), (80, ["s", "Folder", "Cause", "Next"])])
def test_status_fits_its_terminal(dog, monkeypatch, capsys, columns, first_words):
    dog.fail("s")
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    status(None, load_graph())
    assert [line.split()[0] for line in capsys.readouterr().out.split("\n\n")[0].splitlines()] == first_words
