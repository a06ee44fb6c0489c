"""`install` and `uninstall` leave the timer as they say they do, whatever state they find it in."""

import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.schedulers import Scheduler
from tests.support.watched import stand_in

on_both = pytest.mark.parametrize("platform", ["linux", "darwin"])
STOP = {"launchctl": "bootout", "systemctl": "stop"}
START = {"launchctl": "bootstrap", "systemctl": "enable"}


@pytest.fixture
def platform():
    return "darwin"


@pytest.fixture(autouse=True)
def system(real_dog, platform, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    return Scheduler(platform)


@pytest.fixture
def no_patience(monkeypatch):
    monkeypatch.setattr("harness_retro.watchdog.timer_control.PATIENCE_SECONDS", 0)


def timer_files():
    return [*Path.home().glob("Library/LaunchAgents/*"), *Path.home().glob(".config/systemd/user/*")]


@pytest.mark.parametrize("state", ["loaded", "catalina", "disabled"])
def test_installing_again_loads_the_new_job(real_dog, system, state, monkeypatch):
    real_dog.cli("install").ok()
    system.set(state)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/a/new/folder")
    assert real_dog.cli("install").ok().err == ""
    assert (system.runs_the_timer, "/a/new/folder" in system.state("loaded").read_text()) == (True, True)


def test_a_job_that_was_once_disabled_is_started(real_dog, system):
    system.set("disabled")
    real_dog.cli("install").ok()
    assert system.runs_the_timer


def test_a_generous_umask_does_not_make_launchd_refuse_the_job(real_dog, system):
    mask = os.umask(0o002)
    try:
        real_dog.cli("install").ok()
    finally:
        os.umask(mask)
    assert system.runs_the_timer


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_running_cycle_is_let_finish(real_dog, system, command, monkeypatch):
    real_dog.cli("install").ok()
    cycle, seen = FileLock(real_dog.places.lock), []
    cycle.acquire()

    def end_the_cycle(message, _stream):
        seen.append((message, system.runs_the_timer))
        cycle.release()

    monkeypatch.setattr("harness_retro.watchdog.timer_control.say", end_the_cycle)
    real_dog.cli(command).ok()
    assert seen == [("Waiting for the cycle that is running.", True)]
    assert system.runs_the_timer == (command == "install")


def test_no_cycle_begins_as_the_job_is_stopped_and_one_can_as_it_is_started(real_dog, system):
    real_dog.cli("install").ok()
    note_lock = f"flock -n '{real_dog.places.lock}' true; echo $? >>~/held"
    for verb in ("bootout", "bootstrap"):
        system.on(verb, note_lock)
        real_dog.cli("install").ok()
    assert (Path.home() / "held").read_text().split() == ["1", "0"]


@pytest.mark.parametrize("platform", ["linux"])
@pytest.mark.usefixtures("no_patience")
def test_a_cycle_that_hangs_is_not_waited_for_for_ever(real_dog, system):
    real_dog.cli("install").ok()
    with FileLock(real_dog.places.lock):
        assert "Waiting" in real_dog.cli("uninstall").ok().err
    assert system.has_no_timer


@on_both
@pytest.mark.parametrize(("answer", "cause"), [("echo 'failed: 5' >&2; exit 5", "failed: 5"), ("exit 0", "not loaded")])
def test_a_start_that_fails_says_why_and_that_no_timer_runs(real_dog, system, answer, cause):
    real_dog.cli("install").ok()
    system.on(START[system.program], answer)
    result = real_dog.cli("install")
    result.refused(cause, "no timer runs", "watchdog run")
    assert ("Started" in result.out, system.has_no_timer) == (False, True)
    assert ("log show" if system.program == "launchctl" else "journalctl") in result.err


@on_both
@pytest.mark.usefixtures("no_patience")
def test_a_timer_that_cannot_be_stopped_is_reported_until_it_is_gone(real_dog, system):
    real_dog.cli("install").ok()
    system.on(STOP[system.program], "echo 'Operation not permitted' >&2; exit 1")
    real_dog.cli("install").refused("earlier timer", "not permitted")
    for _ in range(2):
        result = real_dog.cli("uninstall").ok()
        assert ("not permitted" in result.err, "may go on" in result.err) == (True, True)
        assert ("no timer" in result.out, "Stopped" in result.out, timer_files()) == (False, False, [])


@pytest.mark.usefixtures("no_patience")
def test_a_job_that_is_too_slow_to_go_is_not_taken_for_the_new_one(real_dog):
    real_dog.cli("install").ok()
    real_dog.cli("install").refused("earlier timer", "still loaded", "again")


@on_both
def test_a_file_that_cannot_be_written_leaves_the_earlier_timer_running(real_dog, system):
    real_dog.cli("install").ok()
    (path := timer_files()[0]).unlink()
    path.mkdir()
    real_dog.cli("install").refused(path)
    assert system.runs_the_timer


@pytest.mark.parametrize("state", ["loaded", "catalina", "stopped by hand"])
def test_uninstall_returns_once_the_job_is_gone_with_no_false_warning(real_dog, system, state):
    real_dog.cli("install").ok()
    if state == "stopped by hand":
        system.state("loaded").unlink()
    else:
        system.set(state)
    assert (real_dog.cli("uninstall").ok().err, system.has_no_timer, timer_files()) == ("", True, [])


@on_both
def test_uninstall_stops_a_timer_whose_files_were_deleted_by_hand(real_dog, system):
    real_dog.cli("install").ok()
    for path in timer_files():
        path.unlink()
    assert ("Would stop" in real_dog.cli("uninstall", "--dry-run").ok().out, system.runs_the_timer) == (True, True)
    result = real_dog.cli("uninstall").ok()
    assert ("Stopped the timer" in result.out, result.err, system.has_no_timer) == (True, "", True)
    assert "There is no timer." in real_dog.cli("uninstall").ok().out


@on_both
def test_uninstall_warns_if_the_system_cannot_be_asked_about_a_timer_that_was_installed(real_dog, system):
    real_dog.cli("install").ok()
    stand_in(system.program, "echo 'Out of reach' >&2; exit 1")
    said = real_dog.cli("uninstall").ok().err
    assert ("Out of reach" in said, "may go on" in said, timer_files()) == (True, True, [])
    assert real_dog.cli("uninstall").ok().err == ""


@on_both
def test_uninstall_makes_no_folder_for_the_watchdog(real_dog, system):
    system.set("loaded")
    real_dog.cli("uninstall").ok()
    assert (system.has_no_timer, real_dog.places.top.exists()) == (True, False)
