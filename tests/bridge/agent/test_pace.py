"""The pause, rate limits and recovery, across restarts."""

from datetime import timedelta
from email.utils import format_datetime

import pytest

from harness_retro.bridge.agent.clock import parse_time
from harness_retro.bridge.agent.errors import Stopped
from harness_retro.bridge.agent.runner import Runner
from tests.support.bridge.agent_rig import DUE, ISSUE, START
from tests.support.bridge.stand_in import LOST, Answer

WHOLE = ["claimed", "started", "finished", "acked"]


@pytest.fixture(autouse=True)
def an_issue(rig):
    rig.jira.add()


def limit(seconds, status=429):
    return Answer(status, {}, {"Retry-After": seconds})


def test_the_first_command_does_not_wait_and_the_next_counts_from_the_last_call(rig):
    rig.hub.add("ensure_fields", DUE, pause=30)
    rig.hub.add("ensure_fields", DUE, pause=30)
    rig.hub.fail("result", LOST, times=3)
    rig.run()
    assert rig.clock.waits == [0.1, 0.2, 0.4, 29.3]


def test_a_commands_records(rig):
    result = rig.do("ensure_fields", DUE)
    assert result == {
        "status": "done",
        "result": {"changed": ["duedate"]},
        "error": None,
        "jira_calls": 4,
        "rate_limited": 0,
    }
    assert rig.kinds() == WHOLE
    assert {(record["command_id"], parse_time(record["at"])) for record in rig.records()} == {("c1", START)}
    assert result.items() <= rig.records()[2].items()


def test_a_record_ten_seconds_old_leaves_twenty_of_a_pause_of_thirty(rig):
    rig.note("acked", "old", ago=10)
    rig.do("ensure_fields", DUE, pause=30)
    assert (rig.clock.waits, rig.jira.calls[0].at) == ([20], 20)


def test_restore_pace_sets_both_clocks(rig):
    rig.note("acked", "old", ago=10)
    runner = rig.runner()
    runner.restore_pace()
    assert runner.jira.last_call_at == rig.clock.monotonic() - 10
    assert runner.jira.last_call_iso == "2026-10-20T11:59:50+00:00"


def test_restore_pace_leaves_a_value_that_is_set(rig):
    rig.note("acked", "old", ago=10)
    runner = rig.runner()
    runner.jira.last_call_at, runner.jira.last_call_iso = 0.0, "then"
    runner.restore_pace()
    assert (runner.jira.last_call_at, runner.jira.last_call_iso) == (0.0, "then")


def test_the_loop_restores_the_pace_once_before_anything_else(rig, monkeypatch):
    calls_before = []
    monkeypatch.setattr(Runner, "restore_pace", lambda _: calls_before.append(len(rig.hub.calls)))
    rig.note("claimed", rig.hub.add("ensure_fields", DUE))
    rig.do("ensure_fields", DUE)
    assert calls_before == [0]


def test_a_time_in_the_future_is_logged_and_ignored(rig, caplog):
    rig.note("acked", "old", ago=-3600)
    assert (rig.do("ensure_fields", DUE, pause=30)["status"], rig.clock.waits) == ("done", [])
    assert "a time in the future, 2026-10-20T13:00:00+00:00" in caplog.text


def test_a_future_record_does_not_hide_the_valid_ones(rig):
    rig.note("acked", "old", ago=10)
    rig.note("acked", "odd", ago=-3600)
    rig.do("ensure_fields", DUE, pause=30)
    assert rig.clock.waits == [20]


@pytest.mark.parametrize("ago", [0, 500])
def test_a_started_command_waits_its_whole_pause_since_it_may_have_called_until_the_crash(rig, ago):
    rig.jira.issues["AURORA-1"]["duedate"] = DUE["duedate"]
    command_id = rig.hub.add("ensure_fields", DUE, pause=99)
    rig.note("claimed", command_id, ago)
    rig.note("started", command_id, ago)
    rig.run()
    assert (rig.clock.waits, rig.hub.results[command_id]["result"], rig.jira.writes) == ([99], {"changed": []}, [])
    assert (rig.kinds(), rig.runner().journal.unfinished()) == (WHOLE, [])


def test_a_claimed_command_ends_with_exactly_four_records(rig):
    rig.note("claimed", rig.hub.add("ensure_fields", DUE))
    rig.run()
    assert rig.kinds() == WHOLE


def test_recover_asks_the_hub_and_executes_without_claiming(rig, monkeypatch):
    executed, command_id = [], rig.hub.add("ensure_fields", DUE, pause=7)
    monkeypatch.setattr(Runner, "execute", lambda _, cmd, **options: executed.append((cmd, options)))
    rig.note("claimed", command_id)
    rig.runner().recover()
    assert executed == [(rig.hub.open[command_id], {"journal_claimed": False})]
    assert list(map(str, rig.hub.calls)) == ["GET /bridge/commands/c1"]


def test_a_stop_in_the_pause_loses_nothing_and_the_restart_waits_the_rest(rig):
    rig.do("ensure_issue", ISSUE)
    rig.hub.add("ensure_fields", DUE, pause=5)
    rig.clock.stop_at = 2
    with pytest.raises(Stopped):
        rig.run()
    assert rig.kinds() == [*WHOLE, "claimed"]
    rig.run()
    assert (rig.clock.waits, len(rig.jira.seen("PUT")), rig.kinds()) == ([3], 1, WHOLE * 2)


def test_a_result_that_was_not_acknowledged_is_sent_again_and_not_carried_out_again(rig):
    rig.hub.add("ensure_fields", DUE)
    rig.hub.fail("result", LOST)
    rig.clock.stop_at = 0
    with pytest.raises(Stopped):
        rig.run()
    calls = len(rig.jira.calls)
    rig.run()
    assert (rig.hub.results["c1"]["result"], len(rig.jira.calls), rig.kinds()) == (
        {"changed": ["duedate"]},
        calls,
        WHOLE,
    )


def test_a_hub_restored_from_a_backup_gets_the_old_result(rig):
    rig.hub.add("ensure_fields", DUE)
    backup = dict(rig.hub.open)
    rig.run()
    rig.hub.open, rig.hub.results = backup, {}
    rig.run()
    assert (rig.hub.results["c1"]["result"], rig.kinds()) == ({"changed": ["duedate"]}, WHOLE)


def test_a_command_that_the_hub_no_longer_has_is_closed(rig):
    rig.note("claimed", "gone")
    rig.run()
    assert (rig.kinds(), rig.jira.calls) == (WHOLE, [])


def test_a_command_that_is_taken_back_in_its_pause_writes_nothing(rig):
    rig.note("acked", "old")
    rig.clock.on_wake = rig.hub.open.clear
    assert rig.do("ensure_issue", ISSUE, pause=5)["error"] == "the hub took the command back"
    assert rig.jira.writes == []


@pytest.mark.parametrize(
    ("answer", "waits"),
    [
        (limit(40), [40, 40]),
        (limit(format_datetime(START + timedelta(seconds=40), usegmt=True)), [40, 1]),
        (limit(0), [1, 1]),
        (limit("9" * 400), [86_400, 86_400]),
        (limit("soon"), [1, 2]),
        (Answer(429, "<html>Slow down</html>"), [1, 2]),
    ],
)
def test_a_rate_limit_is_waited_out_and_counted(rig, answer, waits):
    rig.jira.fail("POST .*/issue$", answer, times=2)
    result = rig.do("ensure_issue", ISSUE)
    assert (result["status"], result["rate_limited"], result["jira_calls"], rig.clock.waits) == ("done", 2, 6, waits)
    assert len(rig.jira.issues) == 2


@pytest.mark.parametrize("where", ["GET .*/issue/", "PUT"])
def test_a_503_with_a_deadline_is_a_rate_limit_too(rig, where):
    rig.jira.fail(where, limit(40, status=503), times=2)
    result = rig.do("ensure_fields", DUE)
    assert (result["status"], result["rate_limited"], rig.clock.waits) == ("done", 2, [40, 40])


@pytest.mark.parametrize(("clock_moves", "waits"), [(0, [1, 99]), (-86_400, [1, 119])])
def test_a_retry_after_deadline_outlives_a_restart(rig, clock_moves, waits):
    rig.jira.fail("POST .*/issue$", limit(120))
    rig.hub.add("ensure_issue", ISSUE, pause=1)
    rig.clock.stop_at = 20
    with pytest.raises(Stopped):
        rig.run()
    rig.clock.passed += clock_moves
    rig.run()
    assert (rig.clock.waits, rig.hub.results["c1"]["status"], rig.hub.results["c1"]["rate_limited"]) == (
        waits,
        "done",
        1,
    )


def test_an_idle_agent_asks_again(rig):
    rig.clock.on_wake, rig.clock.stop_at = lambda: rig.hub.results or rig.hub.add("ensure_fields", DUE), 12
    with pytest.raises(Stopped):
        rig.runner().loop()
    assert (rig.clock.waits, list(rig.hub.results)) == ([5, 5], ["c1"])
