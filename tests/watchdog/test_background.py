"""Background sessions, which the client's own supervisor runs."""

import shutil

import pytest

from tests.support.world import write

HOUR = 3600


@pytest.fixture(autouse=True)
def job(dog, monkeypatch):
    folder = write(dog.world.claude / "jobs" / "3f2a" / "state.json", {"state": "working"}).parent
    monkeypatch.setenv("CLAUDE_JOB_DIR", str(folder))
    return folder


@pytest.mark.parametrize("last_event", ["PreToolUse", "StopFailure"])
@pytest.mark.parametrize("sign", ["its end", "its state", "deleted"])
def test_one_that_its_owner_stopped_is_left(dog, job, sign, last_event):
    dog.beat("s", "UserPromptSubmit", last_event)
    if sign == "its end":
        dog.beat("s", "SessionEnd", reason="other")
    elif sign == "its state":
        write(job / "state.json", {"state": "stopped"})
    else:
        shutil.rmtree(job)
    assert (dog.states(), dog.ticks(30), dog.history()) == ({"s": "left"}, [], [])


@pytest.mark.parametrize("state", ['{"state": "working"}', "[]", "{", None])
def test_one_that_crashed_is_left_to_the_supervisor_and_reported_if_that_does_nothing(dog, job, state):
    write(job / "state.json", state) if state else (job / "state.json").unlink()
    dog.beat("s", "PreToolUse")
    assert (dog.ticks(14), dog.alerts(), "supervisor restarts" in dog.cli("status").ok().out) == ([], [], True)
    dog.cli("reset", "s").ok()
    assert (dog.ticks(30), dog.alerts()) == ([], ["[Watchdog] ⚠️ stalled 1: s"])
    assert "claude agents" in dog.history()[0]["detail"]


@pytest.mark.parametrize(("state", "started"), [("failed", ["s"]), ("stopped", [])])
def test_one_that_met_a_limit_is_started_once_the_supervisor_has_put_it_to_rest(dog, job, state, started):
    process = dog.process()
    dog.hit_limit("s", 2 * HOUR + 10, pid=process.pid)
    dog.ticks(30)
    dog.beat("s", "SessionEnd", reason="other", pid=process.pid)
    process.kill()
    process.wait()
    write(job / "state.json", {"state": state})
    assert (dog.ticks(30), dog.ticks(1)) == ([], started)


def test_once_redelegated_it_is_the_watchdogs_to_restart(dog, monkeypatch):
    dog.fail("s")
    dog.wait(HOUR)
    dog.beat("s", "SessionEnd", reason="other")
    monkeypatch.delenv("CLAUDE_JOB_DIR")
    assert dog.tick() == ["s"]
    for events in ([], ["SessionStart", "UserPromptSubmit"]):
        dog.ticks(2)
        dog.beat("s", *events)
        dog.end_run("s", -9)
        assert dog.ticks(1) == ["s"]


def test_the_end_of_the_terminal_that_sent_it_to_the_background_changes_nothing(dog, monkeypatch):
    dog.beat("s", "SessionStart", "UserPromptSubmit")
    monkeypatch.delenv("CLAUDE_JOB_DIR")
    dog.beat("s", "SessionEnd", reason="other", pid=4242)
    assert (dog.states(), dog.ticks(5)) == ({"s": "dead"}, [])


@pytest.mark.parametrize(
    ("state", "started"),
    [({"sessionId": "parent"}, ["3f2a-1"]), ({"sessionId": "3f2a-1"}, []), ({"sessionId": "a", "now": "3f2a-1"}, [])],
)
def test_a_headless_run_that_one_of_them_started_is_no_background_session(dog, job, state, started):
    write(job / "state.json", state)
    dog.fail("3f2a-1")
    dog.beat("3f2a-1", "SessionEnd", reason="other")
    assert dog.ticks(2) == started


def test_a_new_process_from_the_supervisor_does_not_mend_a_failed_turn(dog):
    dog.hit_limit("s", 600)
    dog.beat("s", "SessionEnd", reason="other")
    dog.beat("s", "SessionStart", source="resume")
    assert dog.ticks(30) == []
    dog.beat("s", "SessionEnd", reason="other")
    assert dog.ticks(1) == ["s"]
