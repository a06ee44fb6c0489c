import random
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from harness_retro.bridge.commands import Command, FieldChange, NewIssue, Report
from harness_retro.bridge.database import database_file
from harness_retro.bridge.keys import jira_keys
from harness_retro.core.errors import BadInputError
from tests.support.bridge.agent_rig import ISSUE
from tests.support.bridge.parts import carry_out, commands, home, queue
from tests.support.world import write

DONE, FAILED = Report("done"), Report("failed", error="Jira answered 400")
CHANGE = FieldChange(key="AURORA-1")


def add(it, issue="a", topic=None, params=CHANGE):
    return it.add(issue, topic or str(random.random()), params)


def test_a_lost_claim_is_delivered_three_times_then_failed_and_shown(world):
    with queue() as it:
        first, second = add(it), add(it)
        claims = [it.claim("one", pause) for pause in (30, 31, 32, 33)]
    assert claims[:3] == [Command(first, "ensure_fields", CHANGE, 30)] * 3
    assert (claims[3].id, claims[3].pause_seconds) == (second, 33)
    failed = world.cli("bridge", "status").ok().out.partition("\nFailed\n")[2]
    assert (first in failed, "sent 3 times and never reached the agent one" in failed) == (True, True)


def test_two_agents_never_hold_one_command_or_one_issue():
    with queue() as it:
        first, later, other = add(it, "a"), add(it, "a"), add(it, "b")
        assert [getattr(it.claim(agent, 0), "id", None) for agent in ("one", "two", "three")] == [first, other, None]
        assert (it.look_up(first, "two"), it.record(first, "two", DONE)) == (None, False)
        assert it.record(first, "one", FAILED)
        assert it.claim("three", 0).id == later


def test_a_repeated_result_changes_nothing():
    with queue() as it:
        first, _, _ = add(it), add(it), add(it)
        it.claim("one", 0)
        it.record(first, "one", DONE)
    before = commands()
    with queue() as it:
        assert [it.record(first, "one", report) for report in (DONE, FAILED)] == [False, False]
    assert commands() == before


def test_a_result_counts_even_if_late_claims_used_up_the_deliveries():
    with queue() as it:
        first = add(it)
        assert [it.claim("one", 0) for _ in range(4)][-1] is None
        assert it.record(first, "one", DONE)
    assert [(row["state"], row["error"]) for row in commands()] == [("done", None)]


@pytest.mark.parametrize("status", ["failed", "uncertain"])
def test_what_follows_an_issue_that_was_not_made_waits_for_its_retry(world, status):
    with queue() as it:
        creation, _ = add(it, params=NewIssue(**ISSUE)), add(it)
    assert len(carry_out(status)) == 1
    new_id = world.cli("bridge", "retry", f" {creation.upper()} ").ok().out.split()[-1].rstrip(".")
    assert [kind for kind, _ in carry_out()] == ["ensure_issue", "ensure_fields"]
    assert commands()[0]["id"] == new_id != creation


def test_a_retry_keeps_its_place_in_its_issues_order():
    with queue() as it:
        first, second, third = add(it), add(it), add(it)
        for command_id, report in ((first, FAILED), (second, DONE)):
            it.claim("one", 0)
            it.record(command_id, "one", report)
        again = it.retry(first)
        assert (it.claim("one", 0).id, it.claim("two", 0)) == (again, None)
        assert (it.record(first, "one", FAILED), it.record(again, "one", DONE)) == (False, True)
        assert it.claim("two", 0).id == third


def test_a_retry_that_would_do_harm_or_nothing_is_refused(world):
    with queue() as it:
        old, new, held, queued = add(it, topic="summary"), add(it, topic="summary"), add(it, "b"), add(it, "c")
        for command_id, report in ((old, FAILED), (new, DONE)):
            it.claim("one", 0)
            it.record(command_id, "one", report)
        it.claim("one", 0)
    reasons = {
        old: "replaced by a later one",
        new: "is done",
        held: "held by one",
        queued: "already",
        "x": "no command",
    }
    for command_id, reason in reasons.items():
        world.cli("bridge", "retry", command_id).refused(reason)
    assert "0 failed" in world.cli("bridge", "status").ok().out


def test_a_silent_agents_command_stays_its_own_until_it_is_taken_back(world, monkeypatch):
    with queue() as it:
        held = add(it)
        it.claim("gone", 0)
    assert world.cli("bridge", "status").ok().out.endswith("held by gone\n")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 7200)
    assert carry_out() == []
    out = world.cli("bridge", "status").ok().out
    assert ("The agent gone was last heard 2 h ago" in out, f"`harness-retro bridge retry {held}`" in out) == (
        True,
        True,
    )
    world.cli("bridge", "retry", held).ok()
    with queue() as it:
        assert (it.look_up(held, "gone"), it.claim("new", 0).type) == (None, "ensure_fields")


@pytest.mark.parametrize("seed", range(5))
def test_under_any_mix_of_agents_losses_and_retries_each_issue_has_one_holder_and_its_order(seed):
    generator = random.Random(seed)
    with queue() as it:
        for number in range(150):
            it.add(f"issue{number % 6}", str(number), CHANGE)
        while (rows := it.sql.execute("select * from commands where state != 'done' order by place").fetchall()) != []:
            held = [row for row in rows if row["state"] == "claimed"]
            assert len(held) == len({row["issue"] for row in held}) == len({row["agent"] for row in held})
            if failed := [row for row in rows if row["state"] == "failed" and generator.random() < 0.3]:
                it.retry(failed[0]["id"])
            elif command := it.claim(agent := generator.choice("wxyz"), 0):
                [row] = [row for row in rows if row["id"] == command.id]
                query = "select state from commands where issue = ? and place < ?"
                ahead = {state for (state,) in it.sql.execute(query, (row["issue"], row["place"]))}
                # A retry may come back ahead of the command that an agent holds already.
                assert row["agent"] == agent or ahead <= {"done", "failed"}
                if generator.random() < 0.6:
                    assert it.record(command.id, agent, generator.choice([DONE, DONE, FAILED]))
            else:
                assert any(row["state"] in ("claimed", "failed") for row in rows)


@pytest.mark.parametrize("issues", [1, 10_000])
def test_a_claim_does_no_more_work_among_ten_thousand_commands(issues):
    def steps_of_a_claim_and_its_result():
        steps = []
        it.sql.set_progress_handler(lambda: steps.append(1), 1)
        it.record(it.claim("one", 0).id, "one", DONE)
        it.sql.set_progress_handler(None, 1)
        return len(steps)

    with queue() as it:
        for number in range(10_000):
            add(it, f"issue{number % issues}")
            if number == 9:
                among_ten = steps_of_a_claim_and_its_result()
        assert steps_of_a_claim_and_its_result() <= among_ten * 1.1


def test_status_on_an_empty_hub_makes_no_file(world):
    out = world.cli("bridge", "status").ok().out
    assert out.startswith("Commands: 0 in the queue, 0 failed, 0 uncertain, 0 done.\nNo agent has been heard yet.\n")
    assert not home().exists()


def test_status_shows_the_start_of_a_long_queue_and_keeps_jiras_words_inert(world):
    with queue() as it:
        add(it)
    carry_out("uncertain", "No \x1b[2Janswer\nat all")
    with queue() as it:
        for number in range(30):
            add(it, f"issue{number}")
    out = world.cli("bridge", "status").ok().out
    assert out.startswith(
        "Commands: 30 in the queue, 0 failed, 1 uncertain, 0 done.\nThe agent stand-in was last heard"
    )
    assert ("  No answer at all\nLook in Jira first." in out, "  and 5 more; --all" in out) == (True, True)
    assert world.cli("bridge", "status", "--all").ok().out.count("  issue") == 30


def test_the_queue_is_private_and_a_newer_one_is_refused(world, capsys):
    with queue() as it:
        add(it)
    path = database_file(home())
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(home().stat().st_mode)) == (0o600, 0o700)
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("pragma user_version = 3")
    world.cli("bridge", "status").refused(path, "version 3", "version 2")
    assert (jira_keys(home(), world.harness), "version 3" in capsys.readouterr().err) == ({}, True)


def test_a_damaged_queue_is_named_and_kept():
    path = write(database_file(home()), "not a database" * 100)
    with pytest.raises(BadInputError, match="is damaged"), queue():
        pass
    assert path.read_text() == "not a database" * 100
